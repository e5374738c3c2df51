Character extend [
  Character class >> newLineCharacter [ ^self lf ]
  numericValue [ ^self value ]
  isLineSeparator [ ^self isLineBreak ]
]
