"A priority queue: a binary heap in which no element precedes its parent. Only the first element is in sorted
 order."
Collection subclass: Heap [
  | array sortBlock |
  Heap class >> new: capacity [ ^self new ]
  Heap class >> sortBlock: sortBlock [ ^self new sortBlock: sortBlock; yourself ]
  Heap class >> withAll: elements sortBlock: sortBlock [
    ^(self sortBlock: sortBlock) addAll: elements; yourself
  ]
  initialize [ array := OrderedCollection new. sortBlock := MergeSort ascending ]
  postCopy [ array := array copy ]

  size [ ^array size ]
  at: index [ ^array at: index ]
  first [ self emptyCheck. ^array first ]
  top [ ^self first ]
  do: action [ array do: action ]
  collect: transform [ ^self asArray collect: transform ]
  copyEmpty [ ^self species sortBlock: sortBlock ]
  sortBlock [ ^sortBlock ]
  sortBlock: aBlock [ sortBlock := aBlock. self reSort ]
  reSort [ array size // 2 to: 1 by: -1 do: [ :index | self siftDown: index ] ]
  fullySort [ array sort: sortBlock ]
  = other [ ^self species == other species and: [ self asBag = other asBag ] ]

  add: element [ array addLast: element. self siftUp: array size. ^element ]
  removeFirst [ self emptyCheck. ^self removeAt: 1 ]
  removeFirstOrNil [ ^self isEmpty ifFalse: [ self removeFirst ] ]
  removeAll [ array removeAll ]
  remove: element ifAbsent: absentBlock [
    ^self removeAt: (array indexOf: element ifAbsent: [ ^absentBlock value ])
  ]
  removeAt: index [
    | element last |
    element := array at: index.
    last := array removeLast.
    index <= array size ifTrue: [ array at: index put: last. self siftDown: index; siftUp: index ].
    ^element
  ]
  siftUp: start [
    | element index |
    element := array at: (index := start).
    [ index = 1 or: [ sortBlock value: (array at: index // 2) value: element ] ] whileFalse: [
      array at: index put: (array at: index // 2).
      index := index // 2 ].
    array at: index put: element
  ]
  siftDown: start [
    | element index child |
    element := array at: (index := start).
    [ child := index * 2.
      (child < array size and: [ sortBlock value: (array at: child + 1) value: (array at: child) ])
        ifTrue: [ child := child + 1 ].
      child > array size or: [ sortBlock value: element value: (array at: child) ] ] whileFalse: [
        array at: index put: (array at: child).
        index := child ].
    array at: index put: element
  ]
]
