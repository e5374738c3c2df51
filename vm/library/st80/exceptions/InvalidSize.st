"A size that no collection can have."
InvalidArgument subclass: InvalidSize [
  InvalidSize class >> signalOn: size [ ^self signalOn: size reason: 'it is not a size' ]
]
