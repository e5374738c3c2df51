ByteArray extend [
  bitXor: other [ ^(self takeFirst: other size) with: (other takeFirst: self size) collect: [ :a :b | a bitXor: b ] ]
  asByteArrayOfSize: size [ ^self asInteger asByteArrayOfSize: size ]
  printHexOn: out [ out nextPutAll: self hex ]

  "Numbers of several bytes"
  integerAt: index size: size signed: isSigned bigEndian: isBig [
    | bytes |
    bytes := self copyFrom: index to: index + size - 1.
    isBig ifFalse: [ bytes reverseInPlace ].
    ^bytes asInteger - ((isSigned and: [ bytes first > 127 ]) ifTrue: [ 1 << (size * 8) ] ifFalse: [ 0 ])
  ]
  integerAt: index put: integer size: size signed: isSigned bigEndian: isBig [
    | count least bytes |
    count := 1 << (size * 8).
    least := isSigned ifTrue: [ count // -2 ] ifFalse: [ 0 ].
    (integer between: least and: least + count - 1) ifFalse: [
      ^ArgumentOutOfRange signalOn: integer mustBeBetween: least and: least + count - 1 ].
    bytes := integer \\ count asByteArrayOfSize: size.
    self replaceFrom: index to: index + size - 1 with: (isBig ifTrue: [ bytes ] ifFalse: [ bytes reversed ]).
    ^integer
  ]
  shortAt: index bigEndian: isBig [ ^self integerAt: index size: 2 signed: true bigEndian: isBig ]
  longAt: index bigEndian: isBig [ ^self integerAt: index size: 4 signed: true bigEndian: isBig ]
  unsignedShortAt: index bigEndian: isBig [ ^self integerAt: index size: 2 signed: false bigEndian: isBig ]
  unsignedLongAt: index bigEndian: isBig [ ^self integerAt: index size: 4 signed: false bigEndian: isBig ]
  floatAt: index bigEndian: isBig [ ^Float fromIEEE32Bit: (self unsignedLongAt: index bigEndian: isBig) ]
  doubleAt: index bigEndian: isBig [ ^Float fromIEEE64Bit: (self integerAt: index size: 8 signed: false bigEndian: isBig) ]
  shortAt: index put: integer bigEndian: isBig [ ^self integerAt: index put: integer size: 2 signed: true bigEndian: isBig ]
  longAt: index put: integer bigEndian: isBig [ ^self integerAt: index put: integer size: 4 signed: true bigEndian: isBig ]
  unsignedShortAt: index put: integer bigEndian: isBig [ ^self integerAt: index put: integer size: 2 signed: false bigEndian: isBig ]
  unsignedLongAt: index put: integer bigEndian: isBig [ ^self integerAt: index put: integer size: 4 signed: false bigEndian: isBig ]
  floatAt: index put: float bigEndian: isBig [ self unsignedLongAt: index put: float asFloat asIEEE32BitWord bigEndian: isBig. ^float ]
  doubleAt: index put: float bigEndian: isBig [
    self integerAt: index put: float asFloat asIEEE64BitWord size: 8 signed: false bigEndian: isBig.
    ^float
  ]
]
