SystemDictionary extend [
  "GNU Smalltalk's names for exceptions that Pharo also has."
  makeIndexOutOfRange [ ^SubscriptOutOfBounds ]
  makeEmptyCollection [ ^CollectionIsEmpty ]
  makeElementNotFound [ ^NotFound ]
  makeNotImplemented [ ^NotYetImplemented ]
  makeBadReturn [ ^BlockCannotReturn ]
]
