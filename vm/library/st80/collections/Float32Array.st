"Floats, each rounded to single precision."
NumberArray subclass: Float32Array [
  coerce: number [ ^Float fromIEEE32Bit: number asFloat asIEEE32BitWord ]
]
