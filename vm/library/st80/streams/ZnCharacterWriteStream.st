"Encodes characters onto a stream of bytes."
ZnEncodedStream subclass: ZnCharacterWriteStream [
  nextPut: character [ self encoder nextPut: character toStream: stream. ^character ]
]
