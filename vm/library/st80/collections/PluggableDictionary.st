"A Dictionary whose equality and hash of keys are given as blocks."
Dictionary subclass: PluggableDictionary [
  | hashBlock equalBlock |
  hashBlock [ ^hashBlock ifNil: [ #hash ] ]
  hashBlock: aBlock [ hashBlock := aBlock. self rehash ]
  equalBlock [ ^equalBlock ifNil: [ #= ] ]
  equalBlock: aBlock [ equalBlock := aBlock ]
  scanFor: key [ ^self scanFor: key hashedBy: self hashBlock comparedBy: self equalBlock ]
  copyEmpty [ ^super copyEmpty hashBlock: hashBlock; equalBlock: equalBlock; yourself ]
]
