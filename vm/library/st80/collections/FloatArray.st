"Floats, in double precision."
NumberArray subclass: FloatArray [
  coerce: number [ ^number asFloat ]
]
