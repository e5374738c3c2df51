"What classes and metaclasses have in common beyond Behavior: notes for people, and shared variables."
Behavior subclass: ClassDescription [
  noteAt: key [ <primitive: 'Behavior>>noteAt:'> ]
  noteAt: key put: aString [ <primitive: 'Behavior>>noteAt:put:'> ]
  category [ ^(self instanceSide noteAt: #category) ifNotNil: [ :text | text asSymbol ] ]
  category: aString [ self instanceSide noteAt: #category put: aString ]
  comment [ ^(self instanceSide noteAt: #comment) ifNil: [ '' ] ]
  comment: aString [ self instanceSide noteAt: #comment put: aString ]
  comment: aString stamp: stamp [ self comment: aString ]
  hasComment [ ^self comment notEmpty ]

  definition [ ^ClassPrinter definitionOf: self ]
  definitionString [ ^self definition ]
  kindOfSubclass [ ^ClassPrinter keywordFor: self ]
  printHierarchy [ ClassPrinter printTree: self depth: 0 on: Transcript ]

  compile: source classified: category [
    | selector |
    selector := self compile: source.
    category ifNotNil: [ self classify: selector under: category ].
    ^selector
  ]
  compile: source classified: category notifying: requestor [ ^self compile: source classified: category ]
  compileSilently: source [ ^self compile: source ]
  compileSilently: source classified: category [ ^self compile: source classified: category ]
  createGetMethod: name [ ^self compile: name , ' ^' , name ]
  createSetMethod: name [ ^self compile: name , ': newValue ' , name , ' := newValue' ]
  whichCategoryIncludesSelector: selector [
    | method |
    method := self compiledMethodAt: selector ifAbsent: [ ^nil ].
    ^((method pragmaAt: #category:) ifNil: [ self noteAt: (self noteKeyFor: selector) ] ifNotNil: [ :pragma | pragma argumentAt: 1 ])
      ifNotNil: #asSymbol
  ]

  classSide [ ^self instanceSide class ]
  theMetaClass [ ^self classSide ]
  theNonMetaClass [ ^self instanceSide ]
  isMeta [ ^self isMetaclass ]
  isClassSide [ ^self isMetaclass ]
  isInstanceSide [ ^self isMetaclass not ]

  "The nearest of the class's pools that is a dictionary with that key, or nil."
  poolDefining: name [
    self instanceSide withAllSuperclassesDo: [ :class |
      class sharedPoolNames do: [ :poolName |
        | pool |
        pool := Smalltalk at: poolName ifAbsent: [ nil ].
        (pool isDictionary and: [ pool includesKey: name ]) ifTrue: [ ^pool ] ] ].
    ^nil
  ]

  package [ ^Package named: ((self instanceSide noteAt: #package) ifNil: [ self category ifNil: [ 'Unpackaged' ] ]) ]
  packageName [ ^self package name ]
  protocolNameOfSelector: selector [ ^self whichCategoryIncludesSelector: selector ]
  selectorsInProtocol: name [ ^self selectors asArray select: [ :each | (self whichCategoryIncludesSelector: each) = name ] ]
  selectorsInCategory: name [ ^self selectorsInProtocol: name ]
  methodsInProtocol: name [ ^(self selectorsInProtocol: name) collect: [ :each | self >> each ] ]
  classify: selector under: name [ self noteAt: (self noteKeyFor: selector) put: name ]

  "Both sides keep their notes in one table."
  noteKeyFor: selector [ ^(self isMeta ifTrue: [ 'class>>' ] ifFalse: [ '>>' ]) , selector ]
  protocolNames [ ^((self selectors collect: [ :each | self whichCategoryIncludesSelector: each ]) copyWithout: nil) copyWithoutDuplicates ]
]
