"Writes into a sequence, which it replaces with a larger one when position reaches writeLimit.
 Writing does not maintain readLimit, so whatever moves back brings that up to date first."
PositionableStream subclass: WriteStream [
  | writeLimit |
  WriteStream class >> with: sequence [ ^self basicNew initialize; with: sequence; yourself ]
  on: sequence [
    super on: (sequence isSymbol ifTrue: [ sequence asString ] ifFalse: [ sequence ]).
    writeLimit := readLimit.
    readLimit := 0
  ]
  with: sequence [ self on: sequence. position := readLimit := writeLimit ]

  size [ ^readLimit := readLimit max: position ]
  contents [ ^collection copyFrom: 1 to: position ]
  readStream [ ^self contents readStream ]
  resetContents [ position := readLimit := 0 ]
  resetToStart [ self resetContents ]
  emptyStream [ self resetContents ]
  last [ ^collection at: position ]
  peekLast [ ^self peekBack ]
  next [ ^self shouldNotImplement ]

  nextPut: element [
    position >= writeLimit ifTrue: [ self growTo: position + 1 ].
    collection at: position + 1 put: element.
    position := position + 1.
    ^element
  ]
  nextPutAll: elements [
    | end |
    (elements class == collection class or: [ elements isString and: [ collection isString ] ])
      ifFalse: [ ^super nextPutAll: elements ].
    end := position + elements size.
    end > writeLimit ifTrue: [ self growTo: end ].
    collection replaceFrom: position + 1 to: end with: elements startingAt: 1.
    position := end.
    ^elements
  ]
  growTo: size [
    collection := collection grownBy: ((size - writeLimit max: writeLimit) max: 16).
    writeLimit := collection size
  ]
  ensureASpace [ self ensureEndsWith: Character space ]
  ensureNoSpace [ self peekLast == Character space ifTrue: [ self skip: -1 ] ]
  truncate [ readLimit := position ]
  ensureEndsWith: element [ (position = 0 or: [ self last = element ]) ifFalse: [ self nextPut: element ] ]
  ensureCr [ self ensureEndsWith: Character cr ]
  newLine [ self lf ]
]
