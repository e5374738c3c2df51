"Converts between characters and bytes, under Pharo's name. A subclass reads and writes one code point."
Object subclass: ZnCharacterEncoder [
  ZnCharacterEncoder class >> utf8 [ ^ZnUTF8Encoder new ]
  ZnCharacterEncoder class >> default [ ^self utf8 ]
  ZnCharacterEncoder class >> latin1 [ ^ZnByteEncoder named: 'latin1' below: 256 ]
  ZnCharacterEncoder class >> iso88591 [ ^self latin1 ]
  ZnCharacterEncoder class >> ascii [ ^ZnByteEncoder named: 'ascii' below: 128 ]
  ZnCharacterEncoder class >> newForEncoding: name [
    | key |
    key := self canonicalEncodingIdentifier: name.
    (self knownEncodingIdentifiers includes: key) ifTrue: [ ^self perform: key ].
    ^ZnCharacterEncodingError signal: 'the encoding ' , name , ' is not supported'
  ]
  asZnCharacterEncoder [ ^self ]
  nextFromStream: in [ ^Character value: (self nextCodePointFromStream: in) ]
  nextPut: character toStream: out [ self nextPutCodePoint: character value toStream: out ]
  encodeString: text [
    ^ByteArray streamContents: [ :out | text do: [ :each | self nextPut: each toStream: out ] ]
  ]
  decodeBytes: bytes [ ^(ZnCharacterReadStream on: bytes readStream encoding: self) upToEnd ]
  encodedByteCountFor: character [ ^self encodedByteCountForString: character asString ]
  encodedByteCountForString: text [ ^(self encodeString: text) size ]
  error: text [ ^ZnCharacterEncodingError signal: text ]

  ZnCharacterEncoder class >> knownEncodingIdentifiers [ ^#(#utf8 #latin1 #iso88591 #ascii) ]
  ZnCharacterEncoder class >> canonicalEncodingIdentifier: name [ ^(name asLowercase select: #isAlphaNumeric) asSymbol ]
  ZnCharacterEncoder class >> handlesEncoding: name [
    ^(self knownEncodingIdentifiers includes: (self canonicalEncodingIdentifier: name))
      and: [ (self newForEncoding: name) isKindOf: self ]
  ]
  next: count putAll: text startingAt: start toStream: out [
    start to: start + count - 1 do: [ :index | self nextPut: (text at: index) toStream: out ]
  ]
]
