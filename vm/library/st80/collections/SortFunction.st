"A sort block that can be reversed and chained, as in `#size descending , #yourself ascending`.
A subclass has collate:with:, which answers -1, 0 or 1. This class orders the elements themselves."
Object subclass: SortFunction [
  SortFunction class >> default [ ^SortFunction new ]

  "The valuable answers an element's sort key or, if it is a block of two arguments, -1, 0 or 1."
  SortFunction class >> on: valuable [
    ^((valuable isSymbol not and: [ valuable numArgs = 2 ]) ifTrue: [ CollatorBlockFunction ] ifFalse: [ PropertySortFunction ]) new
      setBase: valuable
  ]

  collate: a with: b [ ^a = b ifTrue: [ 0 ] ifFalse: [ a < b ifTrue: [ -1 ] ifFalse: [ 1 ] ] ]
  value: a value: b [ ^(self collate: a with: b) <= 0 ]
  numArgs [ ^2 ]
  asSortFunction [ ^self ]
  reversed [ ^ReverseSortFunction new setBase: self ]
  , tieBreaker [ ^ChainedSortFunction new setBase: self; setNext: tieBreaker asSortFunction ]
  undefinedFirst [ ^UndefinedSortFunction new setBase: self; setDirection: -1 ]
  undefinedLast [ ^UndefinedSortFunction new setBase: self; setDirection: 1 ]
]
