"A sort block that can be reversed and chained, as in `#size descending , #yourself ascending`."
Object subclass: SortFunction [
  | collator |
  SortFunction class >> collator: threeWayBlock [ ^self new setCollator: threeWayBlock ]
  SortFunction class >> on: valuable [
    "The valuable answers an element's sort key or, if it is a block of two arguments, -1, 0 or 1."
    (valuable isSymbol not and: [ valuable numArgs = 2 ]) ifTrue: [ ^self collator: valuable ].
    ^self collator: [ :a :b | self compare: (valuable value: a) with: (valuable value: b) ]
  ]
  SortFunction class >> compare: a with: b [
    ^a = b ifTrue: [ 0 ] ifFalse: [ a < b ifTrue: [ -1 ] ifFalse: [ 1 ] ]
  ]
  setCollator: threeWayBlock [ collator := threeWayBlock ]

  collate: a with: b [ ^collator value: a value: b ]
  value: a value: b [ ^(self collate: a with: b) <= 0 ]
  numArgs [ ^2 ]
  asSortFunction [ ^self ]
  reversed [ ^SortFunction collator: [ :a :b | self collate: b with: a ] ]
  , tieBreaker [
    | next |
    next := tieBreaker asSortFunction.
    ^SortFunction collator: [ :a :b | | order |
      order := self collate: a with: b.
      order = 0 ifTrue: [ next collate: a with: b ] ifFalse: [ order ] ]
  ]
]
