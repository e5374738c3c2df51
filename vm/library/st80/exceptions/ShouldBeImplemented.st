"A call of a method that its class must still provide."
SelectorException subclass: ShouldBeImplemented [
  complaint [ ^'should have been implemented' ]
]
