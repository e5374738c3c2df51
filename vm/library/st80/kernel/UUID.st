"A random identifier of 16 bytes: version 4 of RFC 4122. It is not fit to be a secret."
ByteArray subclass: UUID [
  Source := nil.

  UUID class >> new [ ^(self basicNew: 16) fillAtRandom ]
  UUID class >> nilUUID [ ^self basicNew: 16 ]
  UUID class >> fromString: aString [
    | digits uuid |
    digits := aString copyWithout: $-.
    (digits size = 32 and: [ digits allSatisfy: [ :each | '0123456789abcdefABCDEF' includes: each ] ])
      ifFalse: [ ^self error: aString printString , ' is not a UUID' ].
    uuid := self nilUUID.
    1 to: 16 do: [ :index |
      uuid at: index put: (digits at: index * 2 - 1) asUppercase digitValue * 16
        + (digits at: index * 2) asUppercase digitValue ].
    ^uuid
  ]

  "Seeded by the clock, since other generators repeat from run to run."
  fillAtRandom [
    Source ifNil: [ Source := Random seed: Time unixMicroseconds ].
    1 to: 16 do: [ :index | self at: index put: (Source nextInteger: 256) - 1 ].
    self at: 7 put: (self at: 7) \\ 16 + 16r40; at: 9 put: (self at: 9) \\ 64 + 16r80
  ]

  species [ ^ByteArray ]
  isLiteral [ ^false ]
  isNilUUID [ ^self allSatisfy: [ :each | each = 0 ] ]
  asString [
    | hex |
    hex := self hex.
    ^'-' join: (#((1 8) (9 12) (13 16) (17 20) (21 32))
      collect: [ :each | hex copyFrom: each first to: each last ])
  ]
  printOn: aStream [ aStream nextPutAll: self asString ]
  storeOn: aStream [ aStream nextPutAll: '(UUID fromString: '; print: self asString; nextPut: $) ]
]
