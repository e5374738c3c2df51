"The class variables of one class, as a dictionary. Changes go straight to the variables."
VariableDictionary subclass: ClassPool [
  | owner |

  ClassPool class >> of: aClass [ ^self new setOwner: aClass ]
  setOwner: aClass [ owner := aClass ]

  keys [ ^owner classVarNames ]
  includesKey: name [ ^owner hasClassVarNamed: name ]
  valueAt: name [ ^Smalltalk global: (owner globalFor: name) ]
  at: name put: value [
    (self includesKey: name) ifFalse: [ owner addClassVarName: name ].
    ^Smalltalk at: (owner globalFor: name asSymbol) put: value
  ]
  errorAbsent: name [ ^self error: owner name , ' has no class variable ' , name ]
  printOn: aStream [ aStream print: owner; nextPutAll: ' classPool' ]
]
