String extend [
  String class >> newLineString [ ^self lf ]
  String class >> lfString [ ^self lf ]
  String class >> crString [ ^self cr ]
  String class >> crlfString [ ^self crlf ]
  padded: side to: size with: pad [ ^side == #left ifTrue: [ self padLeftTo: size with: pad ] ifFalse: [ self padRightTo: size with: pad ] ]
  truncateWithEllipsisTo: size [ ^self truncateWithElipsisTo: size ]
  withBlanksCondensed [ ^self substrings joinUsing: Character space ]

  String class >> fromUtf8Bytes: bytes [ ^bytes utf8Decoded ]
  asUtf8Bytes [ ^self utf8Encoded ]
  withNewLines [ ^self copyReplacing: $\ withObject: Character lf ]
  withCuisLineEndings [ ^self withUnixLineEndings ]
]
