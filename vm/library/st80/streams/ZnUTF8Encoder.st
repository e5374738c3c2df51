"The encoding UTF-8."
ZnCharacterEncoder subclass: ZnUTF8Encoder [
  identifier [ ^#utf8 ]
  nextPutCodePoint: code toStream: out [ out nextPutAll: (String value: code) utf8Encoded ]
  nextCodePointFromStream: in [
    | lead bytes |
    (lead := in next) < 128 ifTrue: [ ^lead ].
    bytes := (in next: ((lead >> 4) - 12 max: 1)) asByteArray copyWithFirst: lead.
    ^(bytes utf8DecodedIfInvalid: [ self error: 'the bytes are not valid UTF-8' ]) first value
  ]
]
