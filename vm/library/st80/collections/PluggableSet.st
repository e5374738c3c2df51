"A Set whose equality and hash are given as blocks."
Set subclass: PluggableSet [
  | hashBlock equalBlock |
  hashBlock [ ^hashBlock ifNil: [ #hash ] ]
  hashBlock: aBlock [ hashBlock := aBlock. self rehash ]
  equalBlock [ ^equalBlock ifNil: [ #= ] ]
  equalBlock: aBlock [ equalBlock := aBlock ]
  scanFor: element [ ^self scanFor: element hashedBy: self hashBlock comparedBy: self equalBlock ]
  copyEmpty [ ^super copyEmpty hashBlock: hashBlock; equalBlock: equalBlock; yourself ]
  collect: transform [ ^self collect: transform into: Set new ]
]
