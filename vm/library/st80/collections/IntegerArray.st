"Signed integers of 32 bits."
NumberArray subclass: IntegerArray [
  coerce: number [ ^self integer: number from: -16r80000000 to: 16r7FFFFFFF ]
]
