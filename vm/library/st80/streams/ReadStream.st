"Reads the elements of a sequence in turn. At the end, next answers nil."
PositionableStream subclass: ReadStream [
  ReadStream class >> with: sequence [ ^self on: sequence ]
  nextPut: element [ ^self shouldNotImplement ]
  reset [ position := 0 ]
]
