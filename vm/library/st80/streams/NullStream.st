"Discards what is written to it, and counts it."
Stream subclass: NullStream [
  | position |
  initialize [ position := 0 ]
  position [ ^position ]
  nextPut: element [ position := position + 1. ^element ]
  atEnd [ ^true ]
  next [ ^nil ]
]
