"A source or a sink of objects. A subclass supplies next and atEnd, or nextPut:, and peek if it can look
 ahead."
Object subclass: Stream [
  isStream [ ^true ]
  isBinary [ ^false ]
  isExternalStream [ ^false ]
  close [ ]
  closed [ ^false ]
  flush [ ]
  contents [ ^self upToEnd ]
  readStream [ ^self ]
  collectionSpecies [ ^Array ]

  "Reading"
  next [ ^self subclassResponsibility ]
  atEnd [ ^self subclassResponsibility ]
  do: action [ [ self atEnd ] whileFalse: [ action value: self next ] ]
  next: count [ ^self nextOneByOne: count ]
  nextOneByOne: count [
    self checkCount: count.
    ^self collectionSpecies streamContents: [ :out |
      [ out position >= count or: [ self atEnd ] ] whileFalse: [ out nextPut: self next ] ]
  ]
  checkCount: count [ count < 0 ifTrue: [ self error: 'a stream cannot read a negative number of elements' ] ]
  nextAvailable: count [ ^self next: count ]
  basicNext [ ^self next ]
  nextNumber: byteCount [ ^(self next: byteCount) asByteArray asInteger ]
  next: count into: buffer [ ^self next: count into: buffer startingAt: 1 ]
  next: count into: buffer startingAt: start [
    | read |
    read := self readInto: buffer startingAt: start count: count.
    ^read = count ifTrue: [ buffer ] ifFalse: [ buffer first: start + read - 1 ]
  ]
  nextInto: buffer [ ^self next: buffer size into: buffer ]
  readInto: buffer startingAt: start count: count [
    | elements |
    elements := self next: count.
    buffer replaceFrom: start to: start + elements size - 1 with: elements startingAt: 1.
    ^elements size
  ]
  nextMatchFor: element [ ^element = self next ]
  peekFor: element [ ^self atEnd not and: [ self peek = element and: [ self next. true ] ] ]
  nextWhile: test [
    ^self collectionSpecies streamContents: [ :out |
      [ self atEnd not and: [ test value: self peek ] ] whileTrue: [ out nextPut: self next ] ]
  ]
  upToEnd [ ^self collectionSpecies streamContents: [ :out | self do: [ :each | out nextPut: each ] ] ]
  upTo: element [
    | out |
    out := self collectionSpecies writeStream.
    self do: [ :each | each = element ifTrue: [ ^out contents ]. out nextPut: each ].
    ^out contents
  ]
  upToAnyOf: elements [ ^self upToAnyOf: elements do: [ :found | ] ]
  upToAnyOf: elements do: foundBlock [
    | result |
    result := self nextWhile: [ :each | (elements includes: each) not ].
    self atEnd ifFalse: [ foundBlock value: self next ].
    ^result
  ]
  upToAll: sequence [ ^self upToAll: sequence ifMissing: [ :rest | rest ] ]
  upToAll: sequence ifMissing: restBlock [
    | read |
    read := OrderedCollection new.
    [ read endsWith: sequence ] whileFalse: [
      self atEnd ifTrue: [ ^restBlock value: (self collectionSpecies withAll: read) ].
      read addLast: self next ].
    ^self collectionSpecies withAll: (read allButLast: sequence size)
  ]
  nextLine [
    "A line ends with LF, CR or CRLF. Answers nil at the end."
    | line |
    self atEnd ifTrue: [ ^nil ].
    line := self nextWhile: [ :each | each ~~ Character lf and: [ each ~~ Character cr ] ].
    self peekFor: Character cr; peekFor: Character lf.
    ^line
  ]
  linesDo: action [ [ self atEnd ] whileFalse: [ action value: self nextLine ] ]
  lines [ ^Array streamContents: [ :out | self linesDo: [ :line | out nextPut: line ] ] ]
  skip: count [ self next: count ]
  skipTo: element [ self do: [ :each | each = element ifTrue: [ ^true ] ]. ^false ]
  skipToAll: sequence [ self upToAll: sequence ifMissing: [ :rest | ^false ]. ^true ]
  match: sequence [ ^self skipToAll: sequence ]
  skipSeparators [ [ self atEnd not and: [ self peek isSeparator ] ] whileTrue: [ self next ] ]
  skipSeparatorsAndPeekNext [ ^self skipSeparators; peek ]
  nextPutAllOn: out [ out nextPutAll: self upToEnd ]
  collect: transform [ ^(self upToEnd asArray collect: transform) readStream ]
  select: test [ ^(self upToEnd select: test) readStream ]
  reject: test [ ^(self upToEnd reject: test) readStream ]
  inject: initial into: combine [ ^self upToEnd inject: initial into: combine ]

  "Writing"
  nextPut: element [ ^self subclassResponsibility ]
  nextPutAll: elements [ elements do: [ :each | self nextPut: each ]. ^elements ]
  next: count put: element [ count timesRepeat: [ self nextPut: element ]. ^element ]
  basicNextPut: element [ ^self nextPut: element ]
  nextNumber: byteCount put: integer [
    byteCount - 1 to: 0 by: -1 do: [ :index | self nextPut: (integer >> (index * 8) bitAnd: 255) ]
  ]
  next: count putAll: sequence [ ^self next: count putAll: sequence startingAt: 1 ]
  next: count putAll: sequence startingAt: start [
    self nextPutAll: (sequence copyFrom: start to: start + count - 1).
    ^sequence
  ]
  << anObject [ anObject putOn: self ]
  print: anObject [ anObject printOn: self ]
  store: anObject [ anObject storeOn: self ]
  display: anObject [ self nextPutAll: anObject displayString ]
  displayNl: anObject [ self display: anObject; nl ]
  cr [ self nextPut: Character cr ]
  lf [ self nextPut: Character lf ]
  nl [ self lf ]
  crlf [ self nextPut: Character cr; nextPut: Character lf ]
  crtab [ self cr; tab ]
  crtab: count [ self cr; tab: count ]
  space [ self nextPut: Character space ]
  space: count [ self next: count put: Character space ]
  tab [ self nextPut: Character tab ]
  tab: count [ self next: count put: Character tab ]
  putObject: anObject [
    "What << does with an object that has no putOn: of its own."
    self holdsText ifTrue: [ self display: anObject ] ifFalse: [ self nextPut: anObject ]
  ]
  holdsText [ ^self collectionSpecies == String ]
]
