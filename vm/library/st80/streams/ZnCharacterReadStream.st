"Decodes the characters of a stream of bytes."
ZnEncodedStream subclass: ZnCharacterReadStream [
  | peeked |
  atEnd [ ^peeked isNil and: [ stream atEnd ] ]
  peek [ ^peeked ifNil: [ stream atEnd ifFalse: [ peeked := self encoder nextFromStream: stream ] ] ]
  next [ | character | character := self peek. peeked := nil. ^character ]
  position [ ^stream position - (peeked ifNil: [ 0 ] ifNotNil: [ self encoder encodedByteCountFor: peeked ]) ]
  position: place [ peeked := nil. stream position: place ]
]
