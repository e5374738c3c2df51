"A sequence that keeps its elements in order. The sort block tells whether its first argument may precede its
 second."
OrderedCollection subclass: SortedCollection [
  | sortBlock |
  SortedCollection class >> sortBlock: sortBlock [ ^self new sortBlock: sortBlock; yourself ]
  SortedCollection class >> sortUsing: sortBlock [ ^self sortBlock: sortBlock ]
  SortedCollection class >> withAll: elements sortBlock: sortBlock [
    ^(self sortBlock: sortBlock) addAll: elements; yourself
  ]

  sortBlock [ ^sortBlock ifNil: [ MergeSort ascending ] ]
  sortBlock: aBlock [ sortBlock := aBlock. self reSort ]
  sort: aBlock [ aBlock ifNil: [ self reSort ] ifNotNil: [ self sortBlock: aBlock ] ]
  sorted: aBlock [ ^self copy sort: aBlock ]
  reSort [ super sort: sortBlock ]

  add: element [ ^self insert: element before: (self indexForInserting: element) ]
  addAll: elements [
    elements size * 16 < self size ifTrue: [ ^super addAll: elements ].
    elements asArray do: [ :each | super addLast: each ].
    self reSort.
    ^elements
  ]
  indexForInserting: element [
    | low high middle precedes |
    low := firstIndex.
    high := lastIndex.
    [ low <= high ] whileTrue: [
      middle := low + high // 2.
      precedes := sortBlock
        ifNil: [ (array at: middle) <= element ]
        ifNotNil: [ sortBlock value: (array at: middle) value: element ].
      precedes ifTrue: [ low := middle + 1 ] ifFalse: [ high := middle - 1 ] ].
    ^low - firstIndex + 1
  ]
  at: index put: element [ ^self shouldNotImplement ]
  addFirst: element [ ^self shouldNotImplement ]
  addLast: element [ ^self shouldNotImplement ]
  add: element beforeIndex: index [ ^self shouldNotImplement ]
  addAll: elements afterIndex: index [ ^self shouldNotImplement ]

  "A copy is sorted as I am, unless its order is not mine to choose."
  blankOfSize: size [ ^OrderedCollection ofSize: size ]
  copyEmpty [ ^self species sortBlock: sortBlock ]
  sortedLikeMe: elements [ ^self copyEmpty addAll: elements; yourself ]
  , elements [ ^self copy addAll: elements; yourself ]
  copyFrom: start to: stop [ ^self copyEmpty setSorted: (super copyFrom: start to: stop) asArray ]
  select: test [ ^self copyEmpty setSorted: (self asArray select: test) ]
  setSorted: elements [ self setCollection: elements; extendTo: elements size ]
  copyReplaceFrom: start to: stop with: elements [
    ^self sortedLikeMe: (super copyReplaceFrom: start to: stop with: elements)
  ]
  copyReplaceAll: old with: new [ ^self sortedLikeMe: (super copyReplaceAll: old with: new) ]
  copyReplacing: old withObject: new [ ^self sortedLikeMe: (super copyReplacing: old withObject: new) ]
  flatCollect: transform [ ^self flatCollect: transform as: OrderedCollection ]
]
