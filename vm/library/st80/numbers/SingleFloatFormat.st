"Converts between a Float and the 32 bits of an IEEE 754 single."
Object subclass: SingleFloatFormat [
  "Rounds to the nearest, and a half to even. A significand that rounds up carries into the exponent."
  SingleFloatFormat class >> encode: float [
    | exponent scaled significand |
    float isNaN ifTrue: [ ^16r7FC00000 ].
    float isInfinite ifTrue: [ ^float signBit << 31 + 16r7F800000 ].
    exponent := float storedExponent max: -126.
    scaled := float abs timesTwoPower: 23 - exponent.
    significand := scaled rounded.
    (significand - scaled = 0.5 and: [ significand odd ]) ifTrue: [ significand := significand - 1 ].
    ^float signBit << 31 + (exponent + 126 << 23 + significand min: 16r7F800000)
  ]

  SingleFloatFormat class >> decode: bits [
    | exponent fraction magnitude |
    exponent := bits >> 23 bitAnd: 16rFF.
    fraction := bits bitAnd: 16r7FFFFF.
    magnitude := exponent = 16rFF
      ifTrue: [ fraction = 0 ifTrue: [ Float infinity ] ifFalse: [ Float nan ] ]
      ifFalse: [ ((exponent min: 1) << 23 + fraction) asFloat timesTwoPower: (exponent max: 1) - 150 ].
    ^(bits bitAt: 32) = 0 ifTrue: [ magnitude ] ifFalse: [ magnitude negated ]
  ]
]
