"The class of Smalltalk: the globals, and a program's link to the VM. A global Foo that is absent is made
 on first use if this class has a method makeFoo."
VariableDictionary subclass: SystemDictionary [
  SystemDictionary class >> new [ ^self error: 'Smalltalk is the only SystemDictionary' ]

  printOn: aStream [ aStream nextPutAll: 'Smalltalk' ]
  storeOn: aStream [ self printOn: aStream ]
  shallowCopy [ ^self ]

  "Globals"
  global: name [ <primitive: 'System>>global:'> ]
  hasGlobal: name [ <primitive: 'System>>hasGlobal:'> ]
  removeGlobal: name [ <primitive: 'Image>>removeGlobal:'> ]
  whyMissing: name [ <primitive: 'Image>>whyMissing:'> ]
  keys [ <primitive: 'Image>>globalNames'> ]
  includesKey: name [
    ^name isString and: [ (self hasGlobal: name asSymbol) or: [ self respondsTo: (self makerOf: name) ] ]
  ]
  makerOf: name [ ^('make' , name) asSymbol ]
  valueAt: name [
    ^(self hasGlobal: name)
      ifTrue: [ self global: name ]
      ifFalse: [ self at: name put: (self perform: (self makerOf: name)) ]
  ]
  at: name put: value [
    name isString ifFalse: [ ^self error: 'the name of a global must be a Symbol, not ' , name printString ].
    self global: name asSymbol put: value.
    ^value
  ]
  removeKey: name ifAbsent: aBlock [
    | value |
    value := self at: name ifAbsent: [ ^aBlock value ].
    self removeGlobal: name asSymbol.
    ^value
  ]
  errorAbsent: name [ <hidden> ^KeyNotFound new key: name; signal: (self explainMissing: name) ]
  errorUndefined: name [ <hidden> ^Error signal: (self explainMissing: name) ]
  explainMissing: name [
    | reason |
    reason := name isString ifTrue: [ self whyMissing: name asSymbol ].
    ^name displayString , ' is not defined' , (reason ifNil: [ '' ] ifNotNil: [ ': ' , reason ])
  ]
  globals [ ^self ]
  image [ ^self ]
  addSubspace: name [ ^self at: name ifAbsentPut: [ self ] ]
  makeOpalCompiler [ ^Compiler ]

  "Classes. Listing them all loads the whole library."
  classNamed: name [
    (name endsWith: ' class') ifTrue: [ ^(self classNamed: (name allButLast: 6)) ifNotNil: [ :it | it class ] ].
    ^self at: name ifPresent: [ :value | value isBehavior ifTrue: [ value ] ]
  ]
  classAt: name ifAbsent: aBlock [ ^(self classNamed: name) ifNil: [ aBlock value ] ]
  classAt: name [ ^self classAt: name ifAbsent: [ self errorAbsent: name ] ]
  hasClassNamed: name [ ^(self classNamed: name) notNil ]
  allClasses [
    ^(self associations select: [ :each | each value isBehavior and: [ each value name == each key ] ])
      collect: [ :each | each value ]
  ]
  allClassesDo: aBlock [ self allClasses do: aBlock ]
  classNames [ ^self allClasses collect: [ :each | each name ] ]
  programClasses [ <primitive: 'Image>>programClasses'> ]
  removeClassNamed: name [ (self classNamed: name) ifNotNil: [ :class | class removeFromSystem ] ]
  compiler [ ^Compiler new ]

  "The program and its surroundings"
  arguments [ <primitive: 'Image>>arguments'> ]
  getArgc [ ^self arguments size ]
  getArgv: index [ ^self arguments at: index ]
  getenv: name [ <primitive: 'Image>>environmentAt:'> ]
  os [ ^OSPlatform current ]
  vm [ ^self ]
  wordSize [ ^8 ]
  isHeadless [ ^true ]
  isInteractive [ ^false ]
  version [ ^'somlab Smalltalk-80' ]
  exit: status [ <primitive: 'System>>exit:'> ]
  exit [ self exit: 0 ]
  exitSuccess [ self exit: 0 ]
  exitFailure [ self exit: 1 ]
  quit [ self exit: 0 ]
  quit: status [ self exit: status ]
  quitPrimitive [ self exit: 0 ]
  backtrace [ <primitive: 'System>>printStackTrace'> ]
  hasFile: path [ <primitive: 'System>>hasFile:'> ]
  loadFile: path [ <primitive: 'System>>loadFile:'> ]
  saveFile: path contents: text [ <primitive: 'System>>saveFile:contents:'> ]

  "No image is ever saved or reopened, so there is nothing to tell these classes of."
  addToStartUpList: aClass [ ^self ]
  addToShutDownList: aClass [ ^self ]

  "Time since the start, in milliseconds and in microseconds"
  time [ <primitive: 'System>>time'> ]
  ticks [ <primitive: 'System>>ticks'> ]

  garbageCollect [ <primitive: 'System>>fullGC'> ]
  garbageCollectMost [ self garbageCollect ]
  "Answers an Array: collections, milliseconds spent collecting, bytes allocated."
  gcStats [ <primitive: 'System>>gcStats'> ]

  "Sent by the VM to start a program in SOM's class syntax. The first argument is the name of the class."
  runClass: name arguments: arguments [
    <hidden>
    | program |
    program := (self at: name) new.
    ^(program respondsTo: #run:) ifTrue: [ program run: arguments ] ifFalse: [ program run ]
  ]
  allClassesAndTraits [ ^self allClasses ]
]
