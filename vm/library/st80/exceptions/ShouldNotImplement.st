"A call of an inherited method that does not suit the receiver's class."
SelectorException subclass: ShouldNotImplement [
  complaint [ ^'is not appropriate for this object' ]
]
