"Writes to standard output, as the Transcript does, or to standard error. CR and CRLF come out as a newline."
Stream subclass: TextCollector [
  | isError afterCr isInLine |
  TextCollector class >> output [ ^self new setIsError: false ]
  TextCollector class >> error [ ^self new setIsError: true ]
  setIsError: aBoolean [ isError := aBoolean. afterCr := isInLine := false ]

  nextPut: character [ self nextPutAll: (String with: character). ^character ]
  nextPutAll: characters [
    | text |
    text := characters isString ifTrue: [ characters ] ifFalse: [ String withAll: characters ].
    text isEmpty ifTrue: [ ^characters ].
    (afterCr and: [ text first == Character lf ]) ifTrue: [ text := text allButFirst ].
    afterCr := text notEmpty and: [ text last == Character cr ].
    self write: ((text includes: Character cr) ifTrue: [ text withUnixLineEndings ] ifFalse: [ text ]).
    ^characters
  ]
  cr [ afterCr := false. self write: String lf ]
  lf [ self cr ]
  crlf [ self cr ]
  newLine [ self cr ]
  show: anObject [ self nextPutAll: anObject asString ]
  showCr: anObject [ self show: anObject; cr ]
  showln: anObject [ self cr; show: anObject ]
  crShow: anObject [ self cr; show: anObject ]
  showOnNewLine: anObject [ self crShow: anObject ]
  print: anObject [ self nextPutAll: anObject printString ]
  endEntry [ self flush ]
  clear [ ]
  open [ ]
  printOn: out [ out nextPutAll: (isError ifTrue: [ 'stderr' ] ifFalse: [ 'Transcript' ]) ]
  flush [ <primitive: 'Image>>flush'> ]
  next [ ^self shouldNotImplement ]

  freshLine [ isInLine ifTrue: [ self cr ] ]
  write: text [
    text isEmpty ifFalse: [ isInLine := text last ~~ Character lf ].
    isError ifTrue: [ self writeError: text ] ifFalse: [ self writeOutput: text ]
  ]
  writeOutput: text [ <primitive: 'System>>printString:'> ]
  writeError: text [ <primitive: 'System>>errorPrint:'> ]
  collectionSpecies [ ^String ]
]
