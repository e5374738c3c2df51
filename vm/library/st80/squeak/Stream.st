Stream extend [
  newLineTab: count [ self lf; tab: count ]
  nextUint16BigEndian: isBig [ ^(self next: 2) asByteArray unsignedShortAt: 1 bigEndian: isBig ]
  nextUint32BigEndian: isBig [ ^(self next: 4) asByteArray unsignedLongAt: 1 bigEndian: isBig ]
  nextUint16Put: integer bigEndian: isBig [ isBig ifTrue: [ self uint16: integer ] ifFalse: [ self nextLittleEndianNumber: 2 put: integer ] ]
  nextUint32Put: integer bigEndian: isBig [ isBig ifTrue: [ self uint32: integer ] ifFalse: [ self nextLittleEndianNumber: 4 put: integer ] ]
]
