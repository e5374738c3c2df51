"A name that is taken."
InvalidArgument subclass: AlreadyDefined [
  AlreadyDefined class >> signalOn: name [ ^self signalOn: name reason: 'it is already defined' ]
]
