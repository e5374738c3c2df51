"An encoding in which each byte is a code point: ASCII or Latin-1."
ZnCharacterEncoder subclass: ZnByteEncoder [
  | identifier limit |
  ZnByteEncoder class >> named: name below: limit [ ^self new setIdentifier: name limit: limit ]
  setIdentifier: name limit: anInteger [ identifier := name. limit := anInteger ]
  identifier [ ^identifier ]
  nextPutCodePoint: code toStream: out [ out nextPut: (self checked: code) ]
  nextCodePointFromStream: in [ ^self checked: in next ]
  checked: code [
    ^code < limit ifTrue: [ code ] ifFalse: [ self error: identifier , ' has no code ' , code printString ]
  ]
]
