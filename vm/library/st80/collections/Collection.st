"A group of objects. A subclass supplies do:, and add: and remove:ifAbsent: if it can change its size."
Object subclass: Collection [
  Collection class >> empty [ ^self new ]
  Collection class >> with: a [ ^self withAll: { a } ]
  Collection class >> with: a with: b [ ^self withAll: { a. b } ]
  Collection class >> with: a with: b with: c [ ^self withAll: { a. b. c } ]
  Collection class >> with: a with: b with: c with: d [ ^self withAll: { a. b. c. d } ]
  Collection class >> with: a with: b with: c with: d with: e [ ^self withAll: { a. b. c. d. e } ]
  Collection class >> with: a with: b with: c with: d with: e with: f [ ^self withAll: { a. b. c. d. e. f } ]
  Collection class >> withAll: elements [ ^self new addAll: elements; yourself ]
  Collection class >> newFrom: elements [ ^self withAll: elements ]
  Collection class >> from: elements [ ^self newFrom: elements ]

  "Adding and removing"
  add: element [ ^self subclassResponsibility ]
  add: element withOccurrences: count [ count timesRepeat: [ self add: element ]. ^element ]
  addAll: elements [ (self detached: elements) do: [ :each | self add: each ]. ^elements ]
  addIfNotPresent: element [ (self includes: element) ifFalse: [ self add: element ]. ^element ]
  remove: element [ ^self remove: element ifAbsent: [ self errorNotFound: element ] ]
  remove: element ifAbsent: absentBlock [ ^self subclassResponsibility ]
  removeAll [ self removeAll: self ]
  removeAll: elements [ (self detached: elements) do: [ :each | self remove: each ]. ^elements ]
  removeAll: elements ifAbsent: absentBlock [
    (self detached: elements) do: [ :each | self remove: each ifAbsent: [ absentBlock cull: each ] ].
    ^elements
  ]
  removeAllFoundIn: elements [ ^self removeAll: elements ifAbsent: [ ] ]
  removeAllSuchThat: test [ self asArray do: [ :each | (test value: each) ifTrue: [ self remove: each ] ] ]
  rehash [ ]
  detached: elements [
    "Something that is safe to enumerate while I change."
    ^elements == self ifTrue: [ self asArray ] ifFalse: [ elements ]
  ]

  "Testing"
  size [ | count | count := 0. self do: [ :each | count := count + 1 ]. ^count ]
  capacity [ ^self size ]
  isCollection [ ^true ]
  isSequenceable [ ^false ]
  isEmpty [ ^self size = 0 ]
  notEmpty [ ^self isEmpty not ]
  isNotEmpty [ ^self isEmpty not ]
  isEmptyOrNil [ ^self isEmpty ]
  ifEmpty: emptyBlock [ ^self isEmpty ifTrue: [ emptyBlock value ] ifFalse: [ self ] ]
  ifNotEmpty: fullBlock [ ^self isEmpty ifTrue: [ self ] ifFalse: [ fullBlock cull: self ] ]
  ifEmpty: emptyBlock ifNotEmpty: fullBlock [
    ^self isEmpty ifTrue: [ emptyBlock value ] ifFalse: [ fullBlock cull: self ]
  ]
  ifNotEmpty: fullBlock ifEmpty: emptyBlock [ ^self ifEmpty: emptyBlock ifNotEmpty: fullBlock ]
  ifNotEmptyDo: fullBlock [ ^self ifNotEmpty: fullBlock ]
  ifEmpty: emptyBlock ifNotEmptyDo: fullBlock [ ^self ifEmpty: emptyBlock ifNotEmpty: fullBlock ]
  containsDuplicates [ ^self asSet size < self size ]
  includes: element [ ^self anySatisfy: [ :each | element = each ] ]
  identityIncludes: element [ ^self anySatisfy: [ :each | element == each ] ]
  includesAll: elements [
    | mine |
    mine := self toSearchFor: elements.
    ^elements allSatisfy: [ :each | mine includes: each ]
  ]
  includesAny: elements [
    | mine |
    mine := self toSearchFor: elements.
    ^elements anySatisfy: [ :each | mine includes: each ]
  ]
  includesAllOf: elements [ ^self includesAll: elements ]
  includesAnyOf: elements [ ^self includesAny: elements ]
  occurrencesOf: element [ ^self count: [ :each | element = each ] ]
  allSatisfy: test [ self do: [ :each | (test value: each) ifFalse: [ ^false ] ]. ^true ]
  anySatisfy: test [ self do: [ :each | (test value: each) ifTrue: [ ^true ] ]. ^false ]
  noneSatisfy: test [ ^(self anySatisfy: test) not ]
  contains: test [ ^self anySatisfy: test ]
  conform: test [ ^self allSatisfy: test ]
  hash [
    "A sum, so that the order does not matter, of squares, so that 1 and 4 differ from 2 and 3."
    | hash |
    hash := self size.
    self associationsDo: [ :each |
      hash := hash + (each hash \\ 1073741789 * 663608943 \\ 1073741783) squared \\ 1099511627689 ].
    ^hash
  ]

  "Enumerating"
  do: action [ ^self subclassResponsibility ]
  do: action separatedBy: separator [
    | started |
    started := false.
    self do: [ :each | started ifTrue: [ separator value ]. started := true. action value: each ]
  ]
  do: action without: element [ self do: [ :each | element = each ifFalse: [ action value: each ] ] ]
  withIndexDo: action [
    | index |
    index := 0.
    self do: [ :each | action value: each value: (index := index + 1) ]
  ]
  doWithIndex: action [ self withIndexDo: action ]
  associationsDo: action [ self do: action ]
  collect: transform [ ^self collect: transform into: self copyEmpty ]
  collect: transform into: result [ self do: [ :each | result add: (transform value: each) ]. ^result ]
  collect: transform as: aClass [ ^aClass newFrom: (self asArray collect: transform) ]
  collectAsSet: transform [ ^self collect: transform into: Set new ]
  select: test [
    | result |
    result := self copyEmpty.
    self do: [ :each | (test value: each) ifTrue: [ result add: each ] ].
    ^result
  ]
  reject: test [ ^self select: [ :each | (test value: each) not ] ]
  collect: transform thenDo: action [ self do: [ :each | action value: (transform value: each) ] ]
  collect: transform thenSelect: test [ ^(self collect: transform) select: test ]
  collect: transform thenReject: test [ ^(self collect: transform) reject: test ]
  select: test thenCollect: transform [ ^(self select: test) collect: transform ]
  reject: test thenCollect: transform [ ^(self reject: test) collect: transform ]
  select: test thenDo: action [ self do: [ :each | (test value: each) ifTrue: [ action value: each ] ] ]
  reject: test thenDo: action [ self do: [ :each | (test value: each) ifFalse: [ action value: each ] ] ]
  count: test [
    | count |
    count := 0.
    self do: [ :each | (test value: each) ifTrue: [ count := count + 1 ] ].
    ^count
  ]
  detect: test [ ^self detect: test ifNone: [ self errorNoneSatisfies: test ] ]
  detect: test ifNone: noneBlock [
    self do: [ :each | (test value: each) ifTrue: [ ^each ] ].
    ^noneBlock value
  ]
  detect: test ifFound: foundBlock [ ^self detect: test ifFound: foundBlock ifNone: [ nil ] ]
  detect: test ifFound: foundBlock ifNone: noneBlock [
    ^foundBlock cull: (self detect: test ifNone: [ ^noneBlock value ])
  ]
  detectMax: measure [ ^self detectBest: measure by: [ :a :b | a > b ] ]
  detectMin: measure [ ^self detectBest: measure by: [ :a :b | a < b ] ]
  detectBest: measure by: isBetter [
    | best record |
    self do: [ :each | | score |
      score := measure value: each.
      (record isNil or: [ isBetter value: score value: record ]) ifTrue: [ best := each. record := score ] ].
    ^best
  ]
  inject: initial into: combine [
    | result |
    result := initial.
    self do: [ :each | result := combine value: result value: each ].
    ^result
  ]
  fold: combine [
    | result started |
    started := false.
    self do: [ :each |
      result := started ifTrue: [ combine value: result value: each ] ifFalse: [ started := true. each ] ].
    ^started ifTrue: [ result ] ifFalse: [ self errorEmptyCollection ]
  ]
  reduce: combine [ ^self fold: combine ]
  flatCollect: transform [ ^self flatCollect: transform as: self species ]
  flatCollect: transform as: aClass [
    ^aClass withAll: (Array streamContents: [ :out |
      self do: [ :each | out nextPutAll: (transform value: each) ] ])
  ]
  flatCollectAsSet: transform [ ^self flatCollect: transform as: Set ]
  gather: transform [ ^self flatCollect: transform as: Array ]
  flattened [ ^Array streamContents: [ :out | self flattenOn: out ] ]
  flatten [ ^self flattened ]
  flattenOn: out [
    self do: [ :each |
      (each isCollection and: [ each isString not ])
        ifTrue: [ each flattenOn: out ]
        ifFalse: [ out nextPut: each ] ]
  ]
  groupedBy: keyBlock [
    | groups |
    groups := OrderedDictionary new.
    self do: [ :each | (groups at: (keyBlock value: each) ifAbsentPut: [ OrderedCollection new ]) add: each ].
    ^groups collect: [ :group | self species withAll: group ]
  ]
  groupedBy: keyBlock having: test [ ^(self groupedBy: keyBlock) select: test ]
  anyOne [ self do: [ :each | ^each ]. ^self errorEmptyCollection ]
  any [ ^self anyOne ]
  atRandom [ ^self asArray atRandom ]
  atRandom: random [ ^self asArray atRandom: random ]

  "Arithmetic"
  sum [ ^self isEmpty ifTrue: [ 0 ] ifFalse: [ self fold: [ :a :b | a + b ] ] ]
  sum: measure [ ^(self asArray collect: measure) sum ]
  sumNumbers [ ^self sum ]
  sumNumbers: measure [ ^self sum: measure ]
  detectSum: measure [ ^self sum: measure ]
  max [ ^self fold: [ :a :b | a max: b ] ]
  min [ ^self fold: [ :a :b | a min: b ] ]
  max: measure [ ^(self asArray collect: measure) max ]
  min: measure [ ^(self asArray collect: measure) min ]
  range [ ^self max - self min ]
  average [ self emptyCheck. ^self sum / self size ]
  variance [ ^self sampleVariance ]
  sampleVariance [ ^(self asArray - self average) squared sum / (self size - 1) ]
  stdev [ ^self sampleVariance sqrt ]
  median [
    | sorted |
    self emptyCheck.
    sorted := self asArray sorted.
    ^self size odd
      ifTrue: [ sorted middle ]
      ifFalse: [ (sorted at: self size // 2) + sorted middle / 2 ]
  ]
  abs [ ^self collect: [ :each | each abs ] ]
  negated [ ^self collect: [ :each | each negated ] ]
  squared [ ^self collect: [ :each | each * each ] ]
  sqrt [ ^self collect: [ :each | each sqrt ] ]
  rounded [ ^self collect: [ :each | each rounded ] ]
  floor [ ^self collect: [ :each | each floor ] ]
  ceiling [ ^self collect: [ :each | each ceiling ] ]
  truncated [ ^self collect: [ :each | each truncated ] ]
  roundTo: quantum [ ^self elementwise: #roundTo: with: quantum ]
  raisedTo: power [ ^self elementwise: #raisedTo: with: power ]
  + operand [ ^self elementwise: #+ with: operand ]
  - operand [ ^self elementwise: #- with: operand ]
  * operand [ ^self elementwise: #* with: operand ]
  / operand [ ^self elementwise: #/ with: operand ]
  // operand [ ^self elementwise: #// with: operand ]
  \\ operand [ ^self elementwise: #\\ with: operand ]
  elementwise: selector with: operand [ ^operand adaptToCollection: self andSend: selector ]
  adaptToCollection: elements andSend: selector [
    ^elements with: self collect: [ :a :b | a perform: selector with: b ]
  ]
  closeTo: other precision: tolerance [
    other isCollection ifFalse: [ ^false ].
    self size = other size ifFalse: [ ^false ].
    self with: other do: [ :a :b | (a closeTo: b precision: tolerance) ifFalse: [ ^false ] ].
    ^true
  ]
  sign [ ^self collect: [ :each | each sign ] ]
  reciprocal [ ^self collect: [ :each | each reciprocal ] ]
  exp [ ^self collect: [ :each | each exp ] ]
  ln [ ^self collect: [ :each | each ln ] ]
  log [ ^self collect: [ :each | each log ] ]
  sin [ ^self collect: [ :each | each sin ] ]
  cos [ ^self collect: [ :each | each cos ] ]
  tan [ ^self collect: [ :each | each tan ] ]
  adaptToNumber: number andSend: selector [ ^self collect: [ :each | number perform: selector with: each ] ]

  "Copying"
  copyEmpty [ ^self species new ]
  , elements [ ^self copy addAll: elements; yourself ]
  copyWith: element [ ^self copy add: element; yourself ]
  copyWithout: element [ ^self reject: [ :each | each = element ] ]
  copyWithoutAll: elements [
    | unwanted |
    unwanted := elements toSearchFor: self.
    ^self reject: [ :each | unwanted includes: each ]
  ]
  difference: elements [ ^self copyWithoutAll: elements ]
  \ elements [ ^self difference: elements ]
  intersection: elements [
    | wanted |
    wanted := Set withAll: elements.
    ^self select: [ :each | (wanted includes: each) and: [ wanted remove: each. true ] ]
  ]
  & elements [ ^self intersection: elements ]
  union: elements [ ^self species withAll: (self asArray , elements asArray) copyWithoutDuplicates ]
  | elements [ ^self union: elements ]
  toSearchFor: elements [
    "Myself, or a Set of my elements if so many searches would take longer than making one."
    ^(self size min: elements size) > 32 ifTrue: [ self asSet ] ifFalse: [ self ]
  ]
  withRandomAccess [
    "My elements, in a sequence whose at: is quick."
    ^self asArray
  ]

  "Converting"
  as: aClass [ ^aClass newFrom: self ]
  asArray [ ^Array withAll: self ]
  asByteArray [ ^ByteArray withAll: self ]
  asIntegerArray [ ^IntegerArray withAll: self ]
  asWordArray [ ^WordArray withAll: self ]
  asFloatArray [ ^FloatArray withAll: self ]
  asBag [ ^Bag withAll: self ]
  asSet [ ^Set withAll: self ]
  asIdentitySet [ ^IdentitySet withAll: self ]
  asOrderedCollection [ ^OrderedCollection withAll: self ]
  asLinkedList [ ^LinkedList withAll: self ]
  asCharacterSet [ ^CharacterSet withAll: self ]
  asDictionary [ ^Dictionary newFrom: self ]
  asOrderedDictionary [ ^OrderedDictionary newFrom: self ]
  asSortedCollection [ ^SortedCollection withAll: self ]
  asSortedCollection: sortBlock [ ^(SortedCollection sortBlock: sortBlock) addAll: self; yourself ]
  sorted [ ^self sorted: nil ]
  sorted: sortBlock [ ^(Array withAll: self) sort: sortBlock ]
  readStream [ ^ReadStream on: self asArray ]

  "Printing"
  printOn: out [ self printNameOn: out; printElementsOn: out ]
  printNameOn: out [ super printOn: out ]
  printElementsOn: out [ out nextPut: $(. self printOn: out delimiter: ' '. out nextPut: $) ]
  printOn: out delimiter: delimiter [
    self do: [ :each | out print: each ] separatedBy: [ out nextPutAll: delimiter ]
  ]
  storeOn: out [
    out nextPut: $(; nextPutAll: self class name; nextPutAll: ' withAll: {'.
    self do: [ :each | each storeOn: out ] separatedBy: [ out nextPutAll: '. ' ].
    out nextPutAll: '})'
  ]
  putOn: out [ self do: [ :each | each putOn: out ] ]
  asStringOn: out delimiter: delimiter [
    self do: [ :each | out nextPutAll: each asString ] separatedBy: [ out nextPutAll: delimiter ]
  ]
  asStringOn: out delimiter: delimiter last: lastDelimiter [
    out nextPutAll: (self joinUsing: delimiter last: lastDelimiter)
  ]
  joinUsing: separator [
    (separator isString or: [ separator isCharacter ]) ifFalse: [ ^separator join: self ].
    ^String streamContents: [ :out | self asStringOn: out delimiter: separator asString ]
  ]
  joinUsing: separator last: lastSeparator [
    | all |
    all := self asArray.
    all size < 2 ifTrue: [ ^all joinUsing: separator ].
    ^(all allButLast joinUsing: separator) , lastSeparator asString , all last asString
  ]
  asCommaString [ ^self joinUsing: ', ' ]
  asCommaStringAnd [ ^self joinUsing: ', ' last: ' and ' ]

  "Errors"
  emptyCheck [ self isEmpty ifTrue: [ self errorEmptyCollection ] ]
  errorEmptyCollection [ <hidden> ^CollectionIsEmpty signalWith: self ]
  errorNotFound: element [ <hidden> ^NotFound signalFor: element in: self ]
  errorNoneSatisfies: test [
    <hidden>
    ^NotFound signalOn: test reason: 'no element of the ' , self class name , ' satisfies the block'
  ]
]
