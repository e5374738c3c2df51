"What is needed to have instances: a superclass, a shape and methods."
Object subclass: Behavior [
  basicNew [ <primitive: 'Behavior>>basicNew'> ]
  basicNew: size [ <primitive: 'Behavior>>basicNew:'> ]
  new [ <direct> ^self basicNew initialize ]
  new: size [ <direct> ^(self basicNew: size) initialize ]
  newFrom: anObject [ ^self basicNew copySameFrom: anObject ]
  isBehavior [ ^true ]
  environment [ ^Smalltalk ]

  "Names"
  name [ <primitive: 'Class>>name'> ]
  printOn: aStream [ aStream nextPutAll: self name ]
  storeOn: aStream [ self printOn: aStream ]
  article [ ^self name first isVowel ifTrue: [ 'an' ] ifFalse: [ 'a' ] ]
  nameWithArticle [ ^self article , ' ' , self name ]

  "The hierarchy. A class of the library is among the subclasses once it has been loaded."
  superclass [ <primitive: 'Class>>superclass'> ]
  subclasses [ <primitive: 'Behavior>>subclasses'> ]
  inheritsFrom: aClass [ <primitive: 'Class>>inheritsFrom:'> ]
  includesBehavior: aClass [ ^self == aClass or: [ self inheritsFrom: aClass ] ]
  subclassesDo: aBlock [ self subclasses do: aBlock ]
  allSubclassesDo: aBlock [ self allSubclasses do: aBlock ]
  withAllSubclassesDo: aBlock [ self withAllSubclasses do: aBlock ]
  allSuperclassesDo: aBlock [ self superclass ifNotNil: [ :parent | parent withAllSuperclassesDo: aBlock ] ]
  withAllSuperclassesDo: aBlock [ aBlock value: self. self allSuperclassesDo: aBlock ]
  allSubclasses [ ^self withAllSubclasses removeFirst; yourself ]
  allSuperclasses [ ^self withAllSuperclasses removeFirst; yourself ]
  withAllSubclasses [
    | found next |
    found := OrderedCollection with: self.
    next := 1.
    [ next <= found size ] whileTrue: [ found addAll: (found at: next) subclasses. next := next + 1 ].
    ^found
  ]
  withAllSuperclasses [
    | found |
    found := OrderedCollection new.
    self withAllSuperclassesDo: [ :each | found add: each ].
    ^found
  ]

  "Instances"
  shape [ <primitive: 'Behavior>>shape'> ]
  isVariable [ ^self shape == #pointer or: [ self isBits ] ]
  isFixed [ ^self isVariable not ]
  isBits [ ^self shape == #byte or: [ self shape == #character ] ]
  isBytes [ ^self shape == #byte ]
  isPointers [ ^self isBits not ]
  allInstVarNames [ <primitive: 'Class>>fields'> ]
  instSize [ ^self allInstVarNames size ]
  instVarNames [
    ^self allInstVarNames allButFirst: (self superclass ifNil: [ 0 ] ifNotNil: [ :parent | parent instSize ])
  ]
  slotNames [ ^self instVarNames ]
  slots [ ^self instVarNames collect: [ :each | Slot named: each ] ]
  allSlots [ ^self allInstVarNames collect: [ :each | Slot named: each ] ]
  hasInstVarNamed: name [ ^self instVarNames includes: name asSymbol ]
  instVarIndexFor: name ifAbsent: aBlock [ ^self allInstVarNames indexOf: name asSymbol ifAbsent: aBlock ]
  indexOfInstVar: name [
    ^self instVarIndexFor: name ifAbsent: [ self error: self name , ' has no instance variable ' , name ]
  ]
  allInstances [ ^Mirror allInstancesOf: self ]
  allInstancesDo: aBlock [ self allInstances do: aBlock ]
  allSubInstances [ ^self withAllSubclasses asArray flatCollect: [ :each | each allInstances ] ]
  instanceCount [ ^self allInstances size ]
  someInstance [ ^self allInstances at: 1 ifAbsent: [ nil ] ]
  adoptInstance: anObject [ ^Mirror setClassOf: anObject to: self ]

  "Finding methods"
  selectors [ ^SelectorSet ofDistinct: self selectorArray ]
  selectorArray [ <primitive: 'Behavior>>selectors'> ]
  includesSelector: selector [ <primitive: 'Class>>hasMethod:'> ]
  lookupSelector: selector [
    <primitive: 'Class>>lookup:'>
    ^selector isString ifTrue: [ self lookup: selector asSymbol ]
  ]
  canUnderstand: selector [ ^(self lookupSelector: selector) notNil ]
  selectorsDo: aBlock [ self selectors do: aBlock ]
  allSelectors [
    ^self withAllSuperclasses inject: Set new into: [ :all :each | all addAll: each selectors; yourself ]
  ]
  methods [ ^self selectors collect: [ :each | self lookupSelector: each ] ]
  methodsDo: aBlock [ self methods do: aBlock ]
  methodDictionary [ ^MethodDictionary of: self ]
  methodDict [ ^self methodDictionary ]
  >> selector [ ^self compiledMethodAt: selector ]
  compiledMethodAt: selector [ ^self methodDictionary at: selector ]
  compiledMethodAt: selector ifAbsent: aBlock [ ^self methodDictionary at: selector ifAbsent: aBlock ]
  sourceCodeAt: selector [ ^(self >> selector) sourceCode ]
  allMethods [ ^self allSelectors asArray collect: [ :each | self lookupSelector: each ] ]
  selectorsAndMethodsDo: aBlock [ self methodDictionary keysAndValuesDo: aBlock ]
  whichClassIncludesSelector: selector [
    ^self withAllSuperclasses detect: [ :each | each includesSelector: selector ] ifNone: [ nil ]
  ]
  pragmas [ ^self methods flatCollect: [ :each | each pragmas ] ]

  "Changing methods"
  compile: source [ <primitive: 'Class>>compile:'> ]
  addSelector: selector withMethod: method [ ^self install: method as: selector ]
  install: method as: selector [ <primitive: 'Class>>install:as:'> ]
  removeSelector: selector [ <primitive: 'Class>>removeSelector:'> ]
  methodFromSource: source bindings: bindings [ <primitive: 'Class>>methodFromSource:bindings:'> ]
  wrapperFromSource: source bindings: bindings [ <primitive: 'Class>>wrapperFromSource:bindings:'> ]
  evaluate: source [ ^Compiler evaluate: source for: self ]

  "Lookup routines and lightweight classes"
  lookup: selector [ <primitive: 'Class>>lookup:'> ]
  lookupRoutine: nameOrBlock [ <primitive: 'Class>>lookupRoutine:'> ]
  lookupRoutine: name with: field [ <primitive: 'Class>>lookupRoutine:with:'> ]
  invalidateLookups [ <primitive: 'Class>>invalidateLookups'> ]
  newSubclass [ <primitive: 'Class>>newSubclass'> ]
  newAnonymousSubclass [ ^self newSubclass ]
  isAnonymous [ <primitive: 'Class>>isAnonymous'> ]
]
