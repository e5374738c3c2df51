Behavior extend [
  compiler [ ^Compiler new ]
  compilerClass [ ^Compiler ]
  localSelectors [ ^self selectors ]
  localMethods [ ^self methods ]
  hasMethods [ ^self selectors notEmpty ]
  hasSubclasses [ ^self subclasses notEmpty ]
  removeSelectorSilently: selector [ ^self removeSelector: selector ]
  allSelectorsBelow: top [ ^(self withAllSuperclasses copyUpTo: top) flatCollectAsSet: #selectors ]
  commonSuperclassWith: other [ ^self allSuperclasses detect: [ :each | other inheritsFrom: each ] ifNone: [ nil ] ]
  isTestCase [ ^false ]
  isDeprecated [ ^false ]
  readFrom: source [
    | object |
    object := Compiler evaluate: source.
    ^(object isKindOf: self) ifTrue: [ object ] ifFalse: [ self error: 'expected ' , self nameWithArticle , ', not ' , object printString ]
  ]
  readFromString: text [ ^self readFrom: text readStream ]
  numberOfMethods [ ^self selectors size ]
  instanceVariablesString [ ^self instVarNames joinUsing: ' ' ]

  localSlots [ ^self slots ]
  slotNamed: name [ ^Slot named: (self allInstVarNames at: (self indexOfInstVar: name)) ]
  hasSlotNamed: name [ ^self allInstVarNames includes: name asSymbol ]
  compiledMethodAt: selector ifPresent: presentBlock [ ^self methodDictionary at: selector ifPresent: presentBlock ]
]
