"A Unicode code point. There is only one Character for each."
Magnitude subclass: Character [
  Character class >> value: code [
    <primitive: 'Letter>>value:'>
    ^self error: code printString , ' is not the code of a character'
  ]
  Character class >> codePoint: code [ ^self value: code ]
  Character class >> new [ ^self error: 'a Character is made by Character value:' ]
  Character class >> asciiValue: code [ ^self value: code ]
  Character class >> digitValue: digit [ ^'0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ' at: digit + 1 ]
  Character class >> null [ ^self value: 0 ]
  Character class >> nul [ ^self null ]
  Character class >> bell [ ^self value: 7 ]
  Character class >> backspace [ ^self value: 8 ]
  Character class >> tab [ ^self value: 9 ]
  Character class >> lf [ ^self value: 10 ]
  Character class >> nl [ ^self lf ]
  Character class >> linefeed [ ^self lf ]
  Character class >> newPage [ ^self value: 12 ]
  Character class >> ff [ ^self newPage ]
  Character class >> cr [ ^self value: 13 ]
  Character class >> escape [ ^self value: 27 ]
  Character class >> esc [ ^self escape ]
  Character class >> space [ ^self value: 32 ]
  Character class >> delete [ ^self value: 127 ]
  Character class >> nbsp [ ^self value: 160 ]
  Character class >> separators [ ^#(32 13 9 10 12) collect: [ :code | self value: code ] as: String ]
  Character class >> alphabet [ ^String withAll: ($a to: $z) ]
  Character class >> allCharacters [ ^self null to: (self value: 255) ]
  Character class >> allByteCharacters [ ^self allCharacters ]

  value [ <primitive: 'Letter>>value'> ]
  codePoint [ <primitive: 'Letter>>value'> ]
  asInteger [ <primitive: 'Letter>>value'> ]
  asciiValue [ <primitive: 'Letter>>value'> ]
  charCode [ ^self value ]
  asUnicode [ ^self value ]
  hash [ <primitive: 'Letter>>value'> ]
  = other [ ^self == other ]
  < other [ ^self value < other asInteger ]
  > other [ ^self value > other asInteger ]
  <= other [ ^self value <= other asInteger ]
  >= other [ ^self value >= other asInteger ]
  sameAs: other [ ^self asLowercase == other asLowercase ]
  digitValue [
    "From 0 to 35 for a digit or a letter of either case, and otherwise -1."
    | code |
    self isDigit ifTrue: [ ^self value - 48 ].
    code := self value bitOr: 32.
    ^(code between: 97 and: 122) ifTrue: [ code - 87 ] ifFalse: [ -1 ]
  ]

  isCharacter [ ^true ]
  isLiteral [ ^true ]
  isLetter [ <primitive: 'Letter>>isLetter'> ]
  isUppercase [ <primitive: 'Letter>>isUppercase'> ]
  isLowercase [ <primitive: 'Letter>>isLowercase'> ]
  isDigit [ ^self value >= 48 and: [ self value <= 57 ] ]
  isDigit: radix [ ^self digitValue between: 0 and: radix - 1 ]
  isAlphaNumeric [ ^self isLetter or: [ self isDigit ] ]
  isSeparator [
    | code |
    code := self value.
    ^code <= 32 and: [ code = 32 or: [ code >= 9 and: [ code <= 13 and: [ code ~= 11 ] ] ] ]
  ]
  isLineBreak [ ^self value = 10 or: [ self value = 13 ] ]
  isVowel [ ^'aeiouAEIOU' includes: self ]
  isPunctuation [ ^'.,:;!?''"()[]{}-_/\#%&*@' includes: self ]
  isSpecial [ ^'+-*/\~<>=@,%|&?!' includes: self ]
  isAscii [ ^self value < 128 ]
  isOctetCharacter [ ^self value < 256 ]
  isControl [ ^self value < 32 or: [ self value between: 127 and: 159 ] ]
  tokenish [ ^self isAlphaNumeric or: [ self == $_ or: [ self == $: ] ] ]

  asUppercase [ <primitive: 'Letter>>asUppercase'> ]
  asLowercase [ <primitive: 'Letter>>asLowercase'> ]
  uppercase [ ^self asUppercase ]
  lowercase [ ^self asLowercase ]
  asCharacter [ ^self ]
  asString [ <primitive: 'Letter>>asString'> ]
  asSymbol [ ^self asString asSymbol ]
  asText [ ^self asString asText ]
  displayString [ ^self asString ]
  to: last [ ^(self value to: last value) collect: [ :code | Character value: code ] ]
  , text [ ^self asString , text asString ]
  join: parts [ ^parts joinUsing: self ]

  putOn: out [ out nextPut: self ]
  printOn: out [
    | index |
    (self isControl or: [ self value = 32 ]) ifFalse: [ ^out nextPut: $$; nextPut: self ].
    out nextPutAll: 'Character '.
    index := #(0 8 9 10 12 13 27 32 127) indexOf: self value.
    index = 0
      ifTrue: [ out nextPutAll: 'value: '; print: self value ]
      ifFalse: [ out nextPutAll: (#(null backspace tab lf newPage cr escape space delete) at: index) ]
  ]
  storeOn: out [ out nextPut: $$; nextPut: self ]
]
