"Unsigned integers of 64 bits."
NumberArray subclass: DoubleWordArray [
  coerce: number [ ^self integer: number from: 0 to: 16rFFFFFFFFFFFFFFFF ]
]
