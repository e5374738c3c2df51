"Unsigned integers of 16 bits."
NumberArray subclass: DoubleByteArray [
  coerce: number [ ^self integer: number from: 0 to: 16rFFFF ]
]
