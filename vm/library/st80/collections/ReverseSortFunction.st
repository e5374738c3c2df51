"The opposite of another order."
ComposedSortFunction subclass: ReverseSortFunction [
  collate: a with: b [ ^base collate: b with: a ]
  reversed [ ^base ]
]
