"An integer of 63 bits, which needs no object."
Integer subclass: SmallInteger [
  SmallInteger class >> maxVal [ ^16r3FFFFFFFFFFFFFFF ]
  SmallInteger class >> minVal [ ^-1 - self maxVal ]
  SmallInteger class >> largest [ ^self maxVal ]
  SmallInteger class >> smallest [ ^self minVal ]

  isLarge [ ^false ]
  isSmallInteger [ ^true ]
]
