"One order, with a second that breaks its ties."
ComposedSortFunction subclass: ChainedSortFunction [
  | next |
  setNext: aSortFunction [ next := aSortFunction ]
  collate: a with: b [ | order | order := base collate: a with: b. ^order = 0 ifTrue: [ next collate: a with: b ] ifFalse: [ order ] ]
]
