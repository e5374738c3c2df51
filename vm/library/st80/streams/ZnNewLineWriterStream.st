"Writes each CR, LF or CRLF as one kind of line ending, which is LF unless it is told otherwise."
StreamWrapper subclass: ZnNewLineWriterStream [
  | ending previous |
  initialize [ self forPlatformLineEnding ]
  forPlatformLineEnding [ self forLf ]
  forLf [ ending := String lf ]
  forCr [ ending := String cr ]
  forCrLf [ ending := String crlf ]
  newLine [ stream nextPutAll: ending ]
  nextPut: character [
    character isLineBreak
      ifTrue: [ (previous == Character cr and: [ character == Character lf ]) ifFalse: [ self newLine ] ]
      ifFalse: [ stream nextPut: character ].
    ^previous := character
  ]
]
