"A SortFunction that works through something else."
SortFunction subclass: ComposedSortFunction [
  | base |
  setBase: anObject [ base := anObject ]
]
