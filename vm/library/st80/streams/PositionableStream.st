"A stream over a sequence. Position counts the elements that have been passed, and readLimit those that can be
 read."
Stream subclass: PositionableStream [
  | collection position readLimit |
  PositionableStream class >> on: sequence [ ^self basicNew initialize; on: sequence; yourself ]
  PositionableStream class >> on: sequence from: start to: stop [
    ^self on: (sequence copyFrom: start to: stop)
  ]
  on: sequence [ collection := sequence. position := 0. readLimit := sequence size ]

  collectionSpecies [ ^collection species ]
  isBinary [ ^collection class == ByteArray ]
  contents [ ^collection copyFrom: 1 to: readLimit ]
  originalContents [ ^collection ]
  size [ ^readLimit ]
  isEmpty [ ^self size = 0 ]
  notEmpty [ ^self isEmpty not ]

  position [ ^position ]
  position: index [ self checkPosition: index. position := index ]
  checkPosition: index [
    (index between: 0 and: self size) ifFalse: [
      self error: 'the position ' , index printString , ' is outside the stream' ]
  ]
  reset [ self position: 0 ]
  setToEnd [ self position: self size ]
  skip: count [ self position: ((self position + count max: 0) min: self size) ]
  back [ self position: self position - 1. ^self peek ]
  atStart [ ^self position = 0 ]
  peek: count [ | place | place := self position. ^[ self next: count ] ensure: [ self position: place ] ]
  nextMatchAll: sequence [
    ^((self peek: sequence size) hasEqualElements: sequence) and: [ self next: sequence size. true ]
  ]

  atEnd [ ^position >= readLimit ]
  next [ ^position < readLimit ifTrue: [ collection at: (position := position + 1) ] ]
  peek [ ^position < readLimit ifTrue: [ collection at: position + 1 ] ]
  peekBack [ ^position > 0 ifTrue: [ collection at: position ] ]
  next: count [
    | start |
    self checkCount: count.
    start := position + 1.
    position := (position + count min: readLimit) max: position.
    ^collection copyFrom: start to: position
  ]
  upToEnd [ ^self next: (readLimit - position max: 0) ]

  setToStart [ self reset ]
  upToPosition: place [ ^self next: place - self position ]
  contentsOfEntireFile [ ^self contents ]
]
