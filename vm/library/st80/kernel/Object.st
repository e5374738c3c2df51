"The root of the class hierarchy: what every object can do."
nil subclass: Object [
  DependentsFields := nil.

  initialize [ ^self ]
  class [ <primitive: 'Object>>class'> ]
  species [ ^self class ]
  yourself [ ^self ]
  in: aBlock [ ^aBlock value: self ]
  as: aClass [ ^aClass newFrom: self ]
  asOrderedCollection [ ^OrderedCollection with: self ]
  asValue [ ^ValueHolder with: self ]
  -> anObject [ ^Association key: self value: anObject ]

  "Comparing. Objects that are = must have the same hash."
  = anObject [ ^self == anObject ]
  ~= anObject [ ^(self = anObject) not ]
  hash [ <primitive: 'Object>>hashcode'> ]
  identityHash [ <primitive: 'Object>>hashcode'> ]
  basicIdentityHash [ <primitive: 'Object>>hashcode'> ]

  caseOf: cases [ ^self caseOf: cases otherwise: [ self error: 'no case for ' , self printString ] ]
  caseOf: cases otherwise: aBlock [
    cases associationsDo: [ :case | case key value = self ifTrue: [ ^case value value ] ].
    ^aBlock cull: self
  ]

  "Indexed variables"
  size [ <primitive: 'Indexed>>size'> ]
  basicSize [ <primitive: 'Indexed>>size'> ]
  at: index [ <primitive: 'Indexed>>at:'> ^IndexFailure of: self at: index ]
  basicAt: index [ <primitive: 'Indexed>>at:'> ^IndexFailure of: self at: index ]
  at: index put: value [ <primitive: 'Indexed>>at:put:'> ^IndexFailure of: self at: index put: value ]
  basicAt: index put: value [ <primitive: 'Indexed>>at:put:'> ^IndexFailure of: self at: index put: value ]
  errorSubscriptBounds: index [
    <hidden>
    ^SubscriptOutOfBounds signalFor: index lowerBound: 1 upperBound: self size in: self
  ]

  "Copying. A class whose copies must not share a part copies that part in postCopy."
  copy [ ^self shallowCopy postCopy ]
  postCopy [ ^self ]
  shallowCopy [ <primitive: 'Indexed>>shallowCopy'> ]
  clone [ ^self shallowCopy ]
  deepCopy [ ^DeepCopier copyOf: self ]
  veryDeepCopy [ ^self deepCopy ]
  "Takes the values of the instance variables that both objects have by name."
  copySameFrom: anObject [
    (self class allInstVarNames intersection: anObject class allInstVarNames)
      do: [ :name | self instVarNamed: name put: (anObject instVarNamed: name) ]
  ]

  "Printing"
  printOn: aStream [ aStream nextPutAll: self class nameWithArticle ]
  printString [
    | stream |
    stream := WriteStream on: (String new: 16).
    self printOn: stream.
    ^stream contents
  ]
  printStringLimitedTo: limit [
    | text |
    text := self printString.
    ^text size > limit ifTrue: [ (text copyFrom: 1 to: limit) , '...' ] ifFalse: [ text ]
  ]
  fullPrintString [ ^self printString ]
  longPrintString [ ^String streamContents: [ :stream | ObjectPrinter printVariablesOf: self on: stream ] ]
  displayString [ ^self printString ]
  displayOn: aStream [ aStream nextPutAll: self displayString ]
  asString [ ^self displayString ]
  storeOn: aStream [ ObjectPrinter store: self on: aStream ]
  storeString [ ^String streamContents: [ :stream | self storeOn: stream ] ]
  putOn: aStream [ aStream putObject: self ]

  basicPrint [ Transcript nextPutAll: self class nameWithArticle ]
  print [ Transcript nextPutAll: self printString ]
  printNl [ Transcript nextPutAll: self printString; cr ]
  display [ Transcript nextPutAll: self displayString ]
  displayNl [ Transcript nextPutAll: self displayString; cr ]
  store [ Transcript nextPutAll: self storeString ]
  storeNl [ Transcript nextPutAll: self storeString; cr ]
  trace [ self display ]
  traceCr [ self displayNl ]
  logCr [ self displayNl ]
  crLog [ Transcript cr. self display ]
  crTrace [ self crLog ]
  trace: anObject [ anObject display ]
  traceCr: anObject [ anObject displayNl ]
  logCr: anObject [ anObject displayNl ]
  crLog: anObject [ anObject crLog ]
  crTrace: anObject [ anObject crLog ]
  inform: aString [ aString displayNl ]
  inspect [ ObjectPrinter inspect: self on: Transcript ]

  "Testing"
  isKindOf: aClass [ ^self class == aClass or: [ self class inheritsFrom: aClass ] ]
  isMemberOf: aClass [ ^self class == aClass ]
  respondsTo: selector [ ^self class canUnderstand: selector ]
  isArray [ ^false ]
  isAssociation [ ^false ]
  isBehavior [ ^false ]
  isBlock [ ^false ]
  isBoolean [ ^false ]
  isByteArray [ ^false ]
  isCharacter [ ^false ]
  isClass [ ^false ]
  isClosure [ ^false ]
  isCollection [ ^false ]
  isCompiledMethod [ ^false ]
  isContext [ ^false ]
  isDictionary [ ^false ]
  isFloat [ ^false ]
  isFraction [ ^false ]
  isInteger [ ^false ]
  isInterval [ ^false ]
  isLiteral [ ^false ]
  isMessageSend [ ^false ]
  isMetaclass [ ^false ]
  isNumber [ ^false ]
  isPoint [ ^false ]
  isReadOnly [ ^false ]
  isRectangle [ ^false ]
  isSmallInteger [ ^false ]
  isStream [ ^false ]
  isString [ ^false ]
  isSymbol [ ^false ]
  isText [ ^false ]
  isNotNil [ ^self notNil ]
  ifNotNilDo: aBlock [ ^self ifNotNil: aBlock ]

  "Sending a message whose selector is computed"
  perform: selector [ <primitive: 'Object>>perform:'> ]
  perform: selector withArguments: arguments [ <primitive: 'Object>>perform:withArguments:'> ]
  perform: selector withArguments: arguments inSuperclass: aClass [
    <primitive: 'Object>>perform:withArguments:inSuperclass:'>
  ]
  perform: selector with: first [ <hidden> ^self perform: selector withArguments: { first } ]
  perform: selector with: first with: second [
    <hidden>
    ^self perform: selector withArguments: { first. second }
  ]
  perform: selector with: first with: second with: third [
    <hidden>
    ^self perform: selector withArguments: { first. second. third }
  ]
  perform: selector with: first with: second with: third with: fourth [
    <hidden>
    ^self perform: selector withArguments: { first. second. third. fourth }
  ]
  perform: selector withEnoughArguments: arguments [
    ^self perform: selector withArguments: (arguments first: selector numArgs) asArray
  ]

  "Reflecting"
  className [ ^self class name asString ]
  instVarAt: index [ <primitive: 'Object>>instVarAt:'> ]
  instVarAt: index put: value [ ^Mirror fieldOf: self at: index put: value ]
  instVarNamed: name [ ^self instVarAt: (self class indexOfInstVar: name) ]
  instVarNamed: name put: value [ ^self instVarAt: (self class indexOfInstVar: name) put: value ]
  sizeInMemory [ <primitive: 'Object>>objectSize'> ]
  become: anObject [ ^Mirror exchange: self with: anObject ]
  becomeForward: anObject [ ^Mirror forward: self to: anObject ]
  changeClassTo: aClass [ ^Mirror setClassOf: self to: aClass ]
  primitiveChangeClassTo: anObject [ ^self changeClassTo: anObject class ]
  flag: aSymbol [ ^self ]

  "Dependents. The table keeps an object alive until it has none; a Model holds its own."
  dependents [ ^self myDependents ifNil: [ #() ] ]
  myDependents [ ^DependentsFields ifNotNil: [ DependentsFields at: self ifAbsent: [ nil ] ] ]
  myDependents: anArrayOrNil [
    DependentsFields ifNil: [ DependentsFields := IdentityDictionary new ].
    anArrayOrNil
      ifNil: [ DependentsFields removeKey: self ifAbsent: [ nil ] ]
      ifNotNil: [ DependentsFields at: self put: anArrayOrNil ]
  ]
  addDependent: anObject [
    (self dependents anySatisfy: [ :each | each == anObject ])
      ifFalse: [ self myDependents: (self dependents copyWith: anObject) ].
    ^anObject
  ]
  removeDependent: anObject [
    | rest |
    rest := self dependents reject: [ :each | each == anObject ].
    self myDependents: (rest isEmpty ifTrue: [ nil ] ifFalse: [ rest ]).
    ^anObject
  ]
  breakDependents [ self myDependents: nil ]
  release [ self breakDependents ]
  changed [ self changed: self ]
  changed: aspect [ self dependents do: [ :each | each update: aspect ] ]
  changed: aspect with: detail [ self dependents do: [ :each | each update: aspect with: detail ] ]
  update: aspect [ ^self ]
  update: aspect with: detail [ ^self update: aspect ]

  "Sent by the VM, for a name that is neither a variable nor a global"
  unknownGlobal: name [
    <hidden>
    (self class poolDefining: name) ifNotNil: [ :pool | ^pool at: name ].
    ^(Smalltalk includesKey: name) ifTrue: [ Smalltalk at: name ] ifFalse: [ Smalltalk errorUndefined: name ]
  ]
  assignGlobal: name put: value [
    <hidden>
    ^((self class poolDefining: name) ifNil: [ Smalltalk ]) at: name put: value
  ]
]
