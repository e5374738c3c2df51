Stream extend [
  binary [ ^self ]
  ascii [ ^self ]

  "Integers in a stream of bytes, with the most significant first unless the name says otherwise"
  nextSigned: size [ ^(self next: size) asByteArray integerAt: 1 size: size signed: true bigEndian: true ]
  nextSigned: size put: integer [
    self nextPutAll: ((ByteArray new: size) integerAt: 1 put: integer size: size signed: true bigEndian: true; yourself)
  ]
  int16 [ ^self nextSigned: 2 ]
  int32 [ ^self nextSigned: 4 ]
  uint16 [ ^self nextNumber: 2 ]
  uint24 [ ^self nextNumber: 3 ]
  uint32 [ ^self nextNumber: 4 ]
  int16: integer [ self nextSigned: 2 put: integer ]
  int32: integer [ self nextSigned: 4 put: integer ]
  uint16: integer [ self nextPutAll: (integer asByteArrayOfSize: 2) ]
  uint24: integer [ self nextPutAll: (integer asByteArrayOfSize: 3) ]
  uint32: integer [ self nextPutAll: (integer asByteArrayOfSize: 4) ]
  nextWord [ ^self uint16 ]
  nextWordPut: integer [ self uint16: integer ]
  nextInt32 [ ^self int32 ]
  nextInt32Put: integer [ self int32: integer ]
  nextLittleEndianNumber: size [ ^(self next: size) asByteArray reversed asInteger ]
  nextLittleEndianNumber: size put: integer [ self nextPutAll: (integer asByteArrayOfSize: size) reversed ]

  nextInto: buffer startingAt: start [ ^self next: buffer size - start + 1 into: buffer startingAt: start ]
  upToAny: elements [ ^self nextWhile: [ :each | (elements includes: each) not ] ]
  localName [ ^self class nameWithArticle ]
]
