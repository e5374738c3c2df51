"Unsigned integers of 32 bits."
NumberArray subclass: WordArray [
  coerce: number [ ^self integer: number from: 0 to: 16rFFFFFFFF ]
]
