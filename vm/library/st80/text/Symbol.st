"A String that cannot be changed, and of which there is only one with each spelling. Its copies are Strings."
String subclass: Symbol [
  Symbol class >> new: size [ ^self error: 'a Symbol is made by sending asSymbol to a String' ]
  Symbol class >> withAll: characters [ ^(String withAll: characters) asSymbol ]
  Symbol class >> with: character [ ^character asSymbol ]
  Symbol class >> intern: text [ ^text asSymbol ]
  Symbol class >> findInterned: text [ ^(self isInterned: text) ifTrue: [ text asSymbol ] ]
  Symbol class >> lookup: text [ ^self findInterned: text ]
  Symbol class >> isInterned: text [ ^text isInterned ]
  Symbol class >> new: capacity streamContents: writer [ ^(String streamContents: writer) asSymbol ]

  species [ ^String ]
  at: index put: character [ ^self error: 'a Symbol cannot be changed' ]
  isSymbol [ ^true ]
  asSymbol [ ^self ]
  asString [ ^self copyFrom: 1 to: self size ]
  capitalized [ ^super capitalized asSymbol ]
  uncapitalized [ ^super uncapitalized asSymbol ]

  "As a selector"
  basicNumArgs [ <primitive: 'String>>numArgs'> ]
  isUnary [ ^self numArgs = 0 ]
  isKeyword [ ^self notEmpty and: [ self last == $: ] ]
  isBinary [ ^self notEmpty and: [ self first isSpecial ] ]
  isInfix [ ^self isBinary ]
  precedence [ ^self isKeyword ifTrue: [ 3 ] ifFalse: [ self isBinary ifTrue: [ 2 ] ifFalse: [ 1 ] ] ]
  keywords [
    ^self isKeyword
      ifTrue: [ (self substrings: ':') collect: [ :each | each , ':' ] ]
      ifFalse: [ { self asString } ]
  ]
  asMutator [ ^self isKeyword ifTrue: [ self ] ifFalse: [ (self copyWith: $:) asSymbol ] ]
  asSimpleSetter [ ^self asMutator ]
  asSimpleGetter [ ^(self withoutSuffix: ':') asSymbol ]

  "In place of a block"
  value: receiver [ ^receiver perform: self ]
  value: receiver value: argument [ ^receiver perform: self with: argument ]
  cull: receiver [ ^receiver perform: self ]
  ascending [ ^SortFunction on: self ]
  descending [ ^self ascending reversed ]
  asSortFunction [ ^self ascending ]

  storeOn: out [
    out nextPut: $#.
    self isSelector ifTrue: [ out nextPutAll: self ] ifFalse: [ super storeOn: out ]
  ]

  cull: receiver cull: other [ ^receiver perform: self withEnoughArguments: { other } ]
  cull: receiver cull: second cull: third [ ^receiver perform: self withEnoughArguments: { second. third } ]
  asAccessor [ ^self asSimpleGetter ]
  isTestSelector [ ^self isUnary and: [ self beginsWith: 'test' ] ]
  numArgs [ ^self isSelector ifTrue: [ self basicNumArgs ] ifFalse: [ -1 ] ]
  argumentCount [ ^self basicNumArgs ]
]
