"A call of an abstract method."
SelectorException subclass: SubclassResponsibility [
  complaint [ ^'is abstract, and a subclass should have overridden it' ]
]
