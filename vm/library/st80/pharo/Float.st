Float extend [
  Float class >> fromIEEE64BitWord: bits [ ^self fromIEEE64Bit: bits ]
  asMinimalDecimalFraction [ ^Powers decimalFractionFor: self ]

  "The high word of its bits, and then the low."
  at: index [ ^self basicAt: index ]
  basicAt: index [ ^{ self asIEEE64BitWord >> 32. self asIEEE64BitWord bitAnd: 16rFFFFFFFF } at: index ]

  printPaddedWith: pad to: widths [
    "The widths before and after the point are written as a Float: 3.2 for three and two."
    | parts places |
    parts := self printString substrings: '.'.
    places := (widths printString copyAfter: $.) asInteger ifNil: [ 0 ].
    ^(parts first padLeftTo: widths truncated with: pad) , '.' , (parts last padRightTo: places with: pad)
  ]
]
