Character extend [
  Character class >> euro [ ^self value: 16r20AC ]
  isDecimalDigit [ ^self isDigit ]
  isSpaceSeparator [
    ^(#(32 160 16r1680 16r202F 16r205F 16r3000) includes: self value)
      or: [ self value between: 16r2000 and: 16r200A ]
  ]
  "These two know the brackets of Latin-1 only."
  isOpenPunctuation [ ^'([{' includes: self ]
  isClosePunctuation [ ^')]}' includes: self ]
  isCasedLetter [ ^self isUppercase or: [ self isLowercase ] ]
  asHTMLString [ ^self asString asHTMLString ]
  hex [ ^self value hex ]
  leadingChar [ ^0 ]

  isDoubleQuote [ ^self == $" ]
  isSafeForHTTP [ ^self isAscii and: [ self isAlphaNumeric or: [ '.-_~' includes: self ] ] ]
  printStringHex [ ^self value printStringHex ]

  "Pharo's names for control characters, by the keys that make them"
  Character class >> home [ ^self value: 1 ]
  Character class >> enter [ ^self value: 3 ]
  Character class >> end [ ^self value: 4 ]
  Character class >> insert [ ^self value: 5 ]
  Character class >> pageUp [ ^self value: 11 ]
  Character class >> pageDown [ ^self value: 12 ]
  Character class >> arrowLeft [ ^self value: 28 ]
  Character class >> arrowRight [ ^self value: 29 ]
  Character class >> arrowUp [ ^self value: 30 ]
  Character class >> arrowDown [ ^self value: 31 ]
  characterSet [ ^Unicode ]
]
