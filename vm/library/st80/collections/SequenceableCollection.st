"A collection whose elements have the indices from 1 to its size."
Collection subclass: SequenceableCollection [
  SequenceableCollection class >> ofSize: size [ ^self new: size withAll: nil ]
  SequenceableCollection class >> new: size withAll: element [
    ^self new add: element withOccurrences: size; yourself
  ]
  SequenceableCollection class >> streamContents: writer [ ^self new: 32 streamContents: writer ]
  SequenceableCollection class >> new: capacity streamContents: writer [
    | out |
    out := WriteStream on: (self ofSize: capacity).
    writer value: out.
    ^out contents
  ]
  SequenceableCollection class >> writeStream [ ^WriteStream on: (self ofSize: 32) ]
  SequenceableCollection class >> << writer [ ^self streamContents: writer ]
  SequenceableCollection class >> streamContents: writer limitedTo: size [
    | contents |
    contents := self streamContents: writer.
    ^contents first: (size min: contents size)
  ]
  SequenceableCollection class >> join: sequences [ ^self withAll: (sequences gather: [ :each | each ]) ]

  "Accessing"
  at: index ifAbsent: absentBlock [
    ^(index between: 1 and: self size) ifTrue: [ self at: index ] ifFalse: [ absentBlock value ]
  ]
  at: index incrementBy: amount [ ^self at: index put: (self at: index) + amount ]
  atAll: indices [ ^self species withAll: (indices asArray collect: [ :index | self at: index ]) ]
  atAll: indices put: element [ indices do: [ :index | self at: index put: element ]. ^element ]
  atAll: indices putAll: elements [
    indices with: elements do: [ :index :each | self at: index put: each ].
    ^elements
  ]
  atAllPut: element [ self from: 1 to: self size put: element ]
  from: start to: stop put: element [ start to: stop do: [ :index | self at: index put: element ]. ^element ]
  atLast: index [ ^self at: self size + 1 - index ]
  atLast: index put: element [ ^self at: self size + 1 - index put: element ]
  atLast: index ifAbsent: absentBlock [ ^self at: self size + 1 - index ifAbsent: absentBlock ]
  atPin: index [ ^self at: ((index min: self size) max: 1) ]
  atWrap: index [ ^self at: index - 1 \\ self size + 1 ]
  atWrap: index put: element [ ^self at: index - 1 \\ self size + 1 put: element ]
  atRandom [ self emptyCheck. ^self at: self size atRandom ]
  atRandom: random [ self emptyCheck. ^self at: (random nextInteger: self size) ]
  first [ ^self at: 1 ]
  second [ ^self at: 2 ]
  third [ ^self at: 3 ]
  fourth [ ^self at: 4 ]
  fifth [ ^self at: 5 ]
  sixth [ ^self at: 6 ]
  seventh [ ^self at: 7 ]
  eighth [ ^self at: 8 ]
  ninth [ ^self at: 9 ]
  last [ ^self at: self size ]
  middle [ ^self at: self size // 2 + 1 ]
  nextToLast [ ^self atLast: 2 ]
  penultimate [ ^self atLast: 2 ]
  after: element [ ^self after: element ifAbsent: [ self errorNotFound: element ] ]
  after: element ifAbsent: absentBlock [
    ^self at: (self indexOf: element ifAbsent: [ -1 ]) + 1 ifAbsent: absentBlock
  ]
  before: element [ ^self before: element ifAbsent: [ self errorNotFound: element ] ]
  before: element ifAbsent: absentBlock [ ^self at: (self indexOf: element) - 1 ifAbsent: absentBlock ]
  keys [ ^1 to: self size ]
  swap: i with: j [ | element | element := self at: i. self at: i put: (self at: j); at: j put: element ]
  replaceAll: old with: new [
    1 to: self size do: [ :index | (self at: index) = old ifTrue: [ self at: index put: new ] ]
  ]
  replace: transform [ self withIndexDo: [ :each :index | self at: index put: (transform value: each) ] ]
  replaceFrom: start to: stop with: source [
    source size = (stop - start + 1) ifFalse: [ ^self errorSizeMismatch ].
    self replaceFrom: start to: stop with: source startingAt: 1
  ]
  replaceFrom: start to: stop with: source startingAt: sourceStart [
    | offset |
    self checkRangeFrom: start to: stop.
    offset := sourceStart - start.
    (source == self and: [ offset < 0 ])
      ifTrue: [ stop to: start by: -1 do: [ :index | self at: index put: (source at: index + offset) ] ]
      ifFalse: [ start to: stop do: [ :index | self at: index put: (source at: index + offset) ] ]
  ]
  replaceFrom: start to: stop withObject: element [
    self checkRangeFrom: start to: stop; from: start to: stop put: element
  ]
  checkRangeFrom: start to: stop [
    "Only a range that runs backwards can be wrong without at:put: noticing."
    (start > self size and: [ stop < (start - 1) ]) ifTrue: [ self errorSubscriptBounds: start ]
  ]
  remove: element ifAbsent: absentBlock [ ^self shouldNotImplement ]

  "Comparing"
  isSequenceable [ ^true ]
  = other [ ^self == other or: [ self species == other species and: [ self hasEqualElements: other ] ] ]
  hasEqualElements: other [
    (other isCollection and: [ other isSequenceable and: [ self size = other size ] ]) ifFalse: [ ^false ].
    ^self holds: other withRandomAccess at: 1
  ]
  hash [
    | hash |
    hash := self size.
    self do: [ :each | hash := (hash * 1000003 bitXor: each hash) \\ 1099511627689 ].
    ^hash
  ]
  holds: part at: start [
    (start < 1 or: [ start + part size - 1 > self size ]) ifTrue: [ ^false ].
    1 to: part size do: [ :index | (self at: start + index - 1) = (part at: index) ifFalse: [ ^false ] ].
    ^true
  ]
  beginsWith: prefix [ ^self holds: prefix at: 1 ]
  startsWith: prefix [ ^self beginsWith: prefix ]
  endsWith: suffix [ ^self holds: suffix at: self size - suffix size + 1 ]
  beginsWithAnyOf: prefixes [ ^prefixes anySatisfy: [ :each | self beginsWith: each ] ]
  endsWithAnyOf: suffixes [ ^suffixes anySatisfy: [ :each | self endsWith: each ] ]

  "Searching"
  includes: element [ ^(self indexOf: element) > 0 ]
  indexOf: element [ ^self indexOf: element startingAt: 1 ]
  indexOf: element ifAbsent: absentBlock [ ^self found: (self indexOf: element) ifAbsent: absentBlock ]
  indexOf: element startingAt: start [
    start to: self size do: [ :index | (self at: index) = element ifTrue: [ ^index ] ].
    ^0
  ]
  indexOf: element startingAt: start ifAbsent: absentBlock [
    ^self found: (self indexOf: element startingAt: start) ifAbsent: absentBlock
  ]
  found: index ifAbsent: absentBlock [ ^index = 0 ifTrue: [ absentBlock value ] ifFalse: [ index ] ]
  identityIndexOf: element [ ^self findFirst: [ :each | each == element ] ]
  identityIndexOf: element ifAbsent: absentBlock [
    ^self found: (self identityIndexOf: element) ifAbsent: absentBlock
  ]
  indexOfAnyOf: elements [ ^self indexOfAnyOf: elements startingAt: 1 ]
  indexOfAnyOf: elements startingAt: start [
    ^self findFirst: [ :each | elements includes: each ] startingAt: start
  ]
  lastIndexOf: element [ ^self findLast: [ :each | each = element ] ]
  lastIndexOf: element startingAt: start [
    start to: 1 by: -1 do: [ :index | (self at: index) = element ifTrue: [ ^index ] ].
    ^0
  ]
  lastIndexOf: element startingAt: start ifAbsent: absentBlock [
    ^self found: (self lastIndexOf: element startingAt: start) ifAbsent: absentBlock
  ]
  indexOfAnyOf: elements startingAt: start ifAbsent: absentBlock [
    ^self found: (self indexOfAnyOf: elements startingAt: start) ifAbsent: absentBlock
  ]
  includesSubsequence: part [ ^part isEmpty or: [ (self indexOfSubCollection: part) > 0 ] ]
  findBinary: direction [ ^self findBinary: direction ifNone: [ self errorNoneSatisfies: direction ] ]
  findBinary: direction ifNone: noneBlock [
    ^self at: (self findBinaryIndex: direction ifNone: [ ^noneBlock value ])
  ]
  findBinaryIndex: direction ifNone: noneBlock [
    "The block answers 0 for the element, less if the search must go left, and more if right."
    | low high middle sign |
    low := 1.
    high := self size.
    [ low <= high ] whileTrue: [
      middle := low + high // 2.
      (sign := direction value: (self at: middle)) = 0 ifTrue: [ ^middle ].
      sign < 0 ifTrue: [ high := middle - 1 ] ifFalse: [ low := middle + 1 ] ].
    ^noneBlock cull: high cull: low
  ]
  lastIndexOf: element ifAbsent: absentBlock [
    ^self found: (self lastIndexOf: element) ifAbsent: absentBlock
  ]
  findFirst: test [ ^self findFirst: test startingAt: 1 ]
  findFirst: test startingAt: start [
    start to: self size do: [ :index | (test value: (self at: index)) ifTrue: [ ^index ] ].
    ^0
  ]
  findLast: test [
    self size to: 1 by: -1 do: [ :index | (test value: (self at: index)) ifTrue: [ ^index ] ].
    ^0
  ]
  detectIndex: test [ ^self detectIndex: test ifNone: [ self errorNoneSatisfies: test ] ]
  detectIndex: test ifNone: noneBlock [ ^self found: (self findFirst: test) ifAbsent: noneBlock ]
  indexOfSubCollection: part [ ^self indexOfSubCollection: part startingAt: 1 ]
  indexOfSubCollection: part startingAt: start [
    part isEmpty ifTrue: [ ^0 ].
    start to: self size - part size + 1 do: [ :index | (self holds: part at: index) ifTrue: [ ^index ] ].
    ^0
  ]
  indexOfSubCollection: part startingAt: start ifAbsent: absentBlock [
    ^self found: (self indexOfSubCollection: part startingAt: start) ifAbsent: absentBlock
  ]

  "Enumerating"
  do: action [ 1 to: self size do: [ :index | action value: (self at: index) ] ]
  reverseDo: action [ self size to: 1 by: -1 do: [ :index | action value: (self at: index) ] ]
  from: start to: stop do: action [ start to: stop do: [ :index | action value: (self at: index) ] ]
  from: start to: stop keysAndValuesDo: action [
    start to: stop do: [ :index | action value: index value: (self at: index) ]
  ]
  withIndexDo: action [ 1 to: self size do: [ :index | action value: (self at: index) value: index ] ]
  keysAndValuesDo: action [ self from: 1 to: self size keysAndValuesDo: action ]
  keysDo: action [ 1 to: self size do: action ]
  reverseWithIndexDo: action [
    self size to: 1 by: -1 do: [ :index | action value: (self at: index) value: index ]
  ]
  allButFirstDo: action [ self from: 2 to: self size do: action ]
  allButLastDo: action [ self from: 1 to: self size - 1 do: action ]
  with: other do: action [
    | partners |
    partners := self pairedWith: other.
    self withIndexDo: [ :each :index | action value: each value: (partners at: index) ]
  ]
  pairedWith: other [
    ^other size = self size ifTrue: [ other withRandomAccess ] ifFalse: [ self errorSizeMismatch ]
  ]
  reverseWith: other do: action [ self reversed with: other reversed do: action ]
  pairsDo: action [
    2 to: self size by: 2 do: [ :index | action value: (self at: index - 1) value: (self at: index) ]
  ]
  pairsCollect: transform [
    ^Array streamContents: [ :out | self pairsDo: [ :a :b | out nextPut: (transform value: a value: b) ] ]
  ]
  overlappingPairsDo: action [ self allButLast with: self allButFirst do: action ]
  overlappingPairsCollect: transform [ ^self allButLast with: self allButFirst collect: transform ]
  groupsOf: count [
    ^(count to: self size by: count) collect: [ :stop | self copyFrom: stop - count + 1 to: stop ]
  ]
  groupsOf: count atATimeDo: action [ self groupsOf: count atATimeCollect: action ]
  groupsOf: count atATimeCollect: transform [
    ^(self groupsOf: count) collect: [ :group |
      transform numArgs > 1
        ifTrue: [ transform valueWithArguments: group asArray ]
        ifFalse: [ transform value: group ] ]
  ]
  groupByRuns: test [ ^((self splitWhere: [ :each | (test value: each) not ]) reject: #isEmpty) asArray ]
  collect: transform [
    | result |
    result := self blankOfSize: self size.
    1 to: self size do: [ :index | result at: index put: (transform value: (self at: index)) ].
    ^result
  ]
  withIndexCollect: transform [
    | index |
    index := 0.
    ^self collect: [ :each | transform value: each value: (index := index + 1) ]
  ]
  collectWithIndex: transform [ ^self withIndexCollect: transform ]
  with: other collect: transform [
    | partners |
    partners := self pairedWith: other.
    ^self withIndexCollect: [ :each :index | transform value: each value: (partners at: index) ]
  ]
  select: test [
    | result count |
    result := self blankOfSize: self size.
    count := 0.
    self do: [ :each | (test value: each) ifTrue: [ result at: (count := count + 1) put: each ] ].
    ^result copyFrom: 1 to: count
  ]
  reduceLeft: combine [ ^self fold: combine ]
  withIndexSelect: test [
    | index |
    index := 0.
    ^self select: [ :each | test value: each value: (index := index + 1) ]
  ]
  reduceRight: combine [ ^self reversed fold: [ :result :each | combine value: each value: result ] ]
  permutationsDo: action [ (Arrangements of: self) permutationsDo: action ]
  combinations: count atATimeDo: action [ (Arrangements of: self) combinations: count do: action ]
  combinations [
    ^Array streamContents: [ :out |
      1 to: self size do: [ :count | self combinations: count atATimeDo: [ :each | out nextPut: each copy ] ] ]
  ]

  "Copying"
  blankOfSize: size [
    "A sequence like me, to be filled by at:put:."
    ^self species ofSize: size
  ]
  withRandomAccess [ ^self ]
  copyEmpty [ ^self blankOfSize: 0 ]
  , elements [ ^self copyReplaceFrom: self size + 1 to: self size with: elements ]
  copyWith: element [ ^(self grownBy: 1) at: self size + 1 put: element; yourself ]
  copyWithFirst: element [ ^self copyReplaceFrom: 1 to: 0 with: { element } ]
  grownBy: count [
    ^(self blankOfSize: self size + count) replaceFrom: 1 to: self size with: self startingAt: 1; yourself
  ]
  copyFrom: start [ ^self copyFrom: start to: self size ]
  copyFrom: start to: stop [
    | size |
    size := stop - start + 1 max: 0.
    ^(self blankOfSize: size) replaceFrom: 1 to: size with: self startingAt: start; yourself
  ]
  first: count [ count < 0 ifTrue: [ ^self errorSubscriptBounds: count ]. ^self copyFrom: 1 to: count ]
  last: count [
    count < 0 ifTrue: [ ^self errorSubscriptBounds: count ]. ^self allButFirst: self size - count
  ]
  copyLast: count [ ^self last: count ]
  copyWithoutFirst [ ^self allButFirst ]
  forceTo: size paddingWith: element [
    ^(self first: (size min: self size)) , (Array new: (size - self size max: 0) withAll: element)
  ]
  allButFirst [ ^self allButFirst: 1 ]
  allButFirst: count [ ^self copyFrom: count + 1 to: self size ]
  allButLast [ ^self allButLast: 1 ]
  allButLast: count [ ^self copyFrom: 1 to: self size - count ]
  copyUpTo: element [ ^self first: (self indexOf: element ifAbsent: [ self size + 1 ]) - 1 ]
  copyUpThrough: element [ ^self first: (self indexOf: element ifAbsent: [ self size ]) ]
  copyUpToLast: element [ ^self first: (self lastIndexOf: element ifAbsent: [ self size + 1 ]) - 1 ]
  copyAfter: element [ ^self allButFirst: (self indexOf: element ifAbsent: [ self size ]) ]
  copyAfterLast: element [ ^self allButFirst: (self lastIndexOf: element ifAbsent: [ self size ]) ]
  copyWithoutIndex: index [ ^self copyReplaceFrom: index to: index with: #() ]
  copyWithoutDuplicates [
    | seen |
    seen := Set new.
    ^self reject: [ :each | (seen includes: each) or: [ seen add: each. false ] ]
  ]
  copyReplaceFrom: start to: stop with: elements [
    | source end size |
    source := elements withRandomAccess.
    end := start + source size - 1.
    size := end + (self size - stop max: 0).
    ^(self blankOfSize: size)
      replaceFrom: 1 to: start - 1 with: self startingAt: 1;
      replaceFrom: start to: end with: source startingAt: 1;
      replaceFrom: end + 1 to: size with: self startingAt: stop + 1;
      yourself
  ]
  copyReplaceFrom: start to: stop withObject: element [
    ^self copyReplaceFrom: start to: stop with: (Array new: (stop - start + 1 max: 1) withAll: element)
  ]
  copyReplaceAll: old with: new [
    | out |
    out := WriteStream on: (self blankOfSize: self size).
    (self splitOnSubCollection: old) do: [ :part | out nextPutAll: part ] separatedBy: [ out nextPutAll: new ].
    ^out contents
  ]
  copyReplacing: old withObject: new [
    ^self collect: [ :each | each = old ifTrue: [ new ] ifFalse: [ each ] ]
  ]
  reversed [
    | result index |
    index := self size + 1.
    result := self blankOfSize: self size.
    self do: [ :each | result at: (index := index - 1) put: each ].
    ^result
  ]
  reverse [ ^self reversed ]
  reverseInPlace [ 1 to: self size // 2 do: [ :index | self swap: index with: self size + 1 - index ] ]
  shuffled [ ^(self collect: [ :each | each ]) shuffle ]
  shuffle [ self size to: 2 by: -1 do: [ :index | self swap: index with: index atRandom ] ]
  shuffleBy: random [
    self size to: 2 by: -1 do: [ :index | self swap: index with: (random nextInteger: index) ]
  ]

  "Splitting and joining"
  splitOn: separator [ ^separator split: self ]
  splitOn: separator do: action [ (self splitOn: separator) do: action ]
  split: sequence [ ^sequence splitOnSubCollection: self ]
  splitWhere: test [ ^self splitBy: [ :start | self findFirst: test startingAt: start ] width: 1 ]
  splitOnSubCollection: part [
    ^self splitBy: [ :start | self indexOfSubCollection: part startingAt: start ] width: part size
  ]
  splitBy: findSeparator width: width [
    | parts start index |
    parts := OrderedCollection new.
    start := 1.
    [ (index := findSeparator value: start) = 0 ] whileFalse: [
      parts add: (self copyFrom: start to: index - 1).
      start := index + width ].
    ^parts add: (self copyFrom: start to: self size); yourself
  ]
  join: operand [
    "GNU Smalltalk sends this to the parts, and Pharo to the separator."
    operand isString ifTrue: [ ^self joinUsing: operand ].
    ^self species streamContents: [ :out |
      operand
        do: [ :each | each isCollection ifTrue: [ out nextPutAll: each ] ifFalse: [ out nextPut: each ] ]
        separatedBy: [ out nextPutAll: self ] ]
  ]
  join [ ^self isEmpty ifTrue: [ #() ] ifFalse: [ self first species join: self ] ]

  "Sorting. A sort block of nil means ascending order."
  sort [ ^self sort: nil ]
  sort: sortBlock [
    self replaceFrom: 1 to: self size with: (MergeSort sorted: self by: sortBlock) startingAt: 1
  ]
  sortBy: sortBlock [ ^self sort: sortBlock ]
  sorted: sortBlock [ ^self species withAll: (MergeSort sorted: self by: sortBlock) ]
  isSorted [ ^self isSortedBy: [ :a :b | a <= b ] ]
  isSortedBy: sortBlock [
    self overlappingPairsDo: [ :a :b | (sortBlock value: a value: b) ifFalse: [ ^false ] ].
    ^true
  ]

  readStream [ ^ReadStream on: self ]
  readStreamDo: reader [ ^reader value: self readStream ]
  writeStream [ ^WriteStream on: self ]
  errorSizeMismatch [ <hidden> ^SizeMismatch signal ]
]
