"An argument outside the bounds that a method allows."
InvalidArgument subclass: ArgumentOutOfRange [
  ArgumentOutOfRange class >> signalOn: value mustBeBetween: low and: high [
    ^self signalOn: value reason: 'it must be between ' , low printString , ' and ' , high printString
  ]
]
