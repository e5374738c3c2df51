"A primitive that could not do its work."
SelectorException subclass: PrimitiveFailed [
  complaint [ ^'has a primitive that failed' ]
]
