"A class with a name and class variables."
ClassDescription subclass: Class [
  isClass [ ^true ]
  instanceSide [ ^self ]
  isAbstract [ ^false ]
  isObsolete [ ^(Upgrade successorOf: self) notNil ]
  isTrait [ ^false ]
  << name [ ^ClassDraft named: name under: self ]

  classVarNames [ <primitive: 'Behavior>>classVariableNames'> ]
  allClassVarNames [ ^self withAllSuperclasses asArray flatCollect: [ :each | each classVarNames ] ]
  hasClassVarNamed: name [ ^self classVarNames includes: name asSymbol ]
  classVarNamed: name [ ^self classPool at: name ]
  classVarNamed: name put: value [ ^self classPool at: name put: value ]
  classPool [ ^ClassPool of: self ]
  globalFor: variableName [ <primitive: 'Behavior>>globalFor:'> ]
  sharedPoolNames [ <primitive: 'Behavior>>poolNames'> ]
  sharedPools [ ^self sharedPoolNames collect: [ :each | Smalltalk at: each ] ]

  removeFromSystem [ Smalltalk removeKey: self name ifAbsent: [ nil ] ]
]
