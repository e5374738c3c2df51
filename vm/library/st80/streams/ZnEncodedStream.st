"A stream of characters on a stream of bytes, in UTF-8 unless it is told otherwise."
StreamWrapper subclass: ZnEncodedStream [
  | encoder |
  ZnEncodedStream class >> on: aStream encoding: name [
    ^(self on: aStream) encoder: name asZnCharacterEncoder; yourself
  ]
  encoder [ ^encoder ifNil: [ encoder := ZnCharacterEncoder default ] ]
  encoder: anEncoder [ encoder := anEncoder ]
  isBinary [ ^false ]
  collectionSpecies [ ^String ]
]
