"A call of a method that has not been written."
SelectorException subclass: NotYetImplemented [
  complaint [ ^'is not yet implemented' ]
]
