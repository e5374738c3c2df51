"Orders by a block of two arguments that answers -1, 0 or 1."
ComposedSortFunction subclass: CollatorBlockFunction [
  collate: a with: b [ ^base value: a value: b ]
]
