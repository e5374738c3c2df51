SequenceableCollection extend [
  takeFirst: count [ ^self first: (count min: self size) ]
  overlappingPairsWithIndexDo: action [
    1 to: self size - 1 do: [ :index | action value: (self at: index) value: (self at: index + 1) value: index ]
  ]

  SequenceableCollection class >> streamSpecies [ ^self ]

  writeStreamDo: writer [ ^writer value: self writeStream ]
  truncatedToSize: size [ ^self takeFirst: size ]
  forceTo: size paddingStartWith: element [ ^(self reversed forceTo: size paddingWith: element) reversed ]
  copyWithoutFirstOccurrenceOf: element [ ^self copyWithoutIndex: (self indexOf: element ifAbsent: [ ^self copy ]) ]
  shuffledBy: random [ ^(self collect: [ :each | each ]) shuffleBy: random ]
  asStringWithCr [ ^self joinUsing: Character cr ]
  bind: action [ ^action valueWithArguments: self asArray ]
  collect: transform from: start to: stop [ ^(self copyFrom: start to: stop) collect: transform ]
  allPairsDo: action [ self do: [ :first | self do: [ :second | action value: first value: second ] ] ]
  paddedWith: other do: action [
    1 to: (self size max: other size) do: [ :index | action value: (self at: index ifAbsent: nil) value: (other at: index ifAbsent: nil) ]
  ]
  polynomialEval: x [ ^self reversed inject: 0 into: [ :sum :coefficient | sum * x + coefficient ] ]

  indexOfAnyOf: elements ifAbsent: absentBlock [ ^self indexOfAnyOf: elements startingAt: 1 ifAbsent: absentBlock ]
  lastIndexOfAnyOf: elements startingAt: start ifAbsent: absentBlock [
    ^(start to: 1 by: -1) detect: [ :index | elements includes: (self at: index) ] ifNone: absentBlock
  ]
  findBinaryIndex: direction [ ^self findBinaryIndex: direction ifNone: [ self errorNoneSatisfies: direction ] ]
  findBinaryIndex: direction do: foundBlock ifNone: noneBlock [
    ^foundBlock value: (self findBinaryIndex: direction ifNone: [ :below :above | ^noneBlock cull: below cull: above ])
  ]
  findBinary: direction do: foundBlock ifNone: noneBlock [
    ^self
      findBinaryIndex: direction
      do: [ :index | foundBlock value: (self at: index) ]
      ifNone: [ :below :above | noneBlock cull: (self at: below ifAbsent: nil) cull: (self at: above ifAbsent: nil) ]
  ]

  piecesCutWhere: test [ ^OrderedCollection streamContents: [ :out | self piecesCutWhere: test do: [ :piece | out nextPut: piece ] ] ]
  piecesCutWhere: test do: action [
    | start |
    start := 1.
    1 to: self size do: [ :index |
      (index = self size or: [ test value: (self at: index) value: (self at: index + 1) ]) ifTrue: [
        action value: (self copyFrom: start to: index).
        start := index + 1 ] ]
  ]
  running: measure of: width [ ^(width to: self size) collect: [ :stop | measure value: (self copyFrom: stop - width + 1 to: stop) ] ]
  runningAverage: width [ ^self running: #average of: width ]
  runningMax: width [ ^self running: #max of: width ]
  runningMin: width [ ^self running: #min of: width ]
  combinations: count [ ^Array streamContents: [ :out | self combinations: count atATimeDo: [ :each | out nextPut: each copy ] ] ]
  asDigitsToPower: count do: action [ (Arrangements of: self) tuples: count do: action ]
  permutationsWithRepetitionsOfSize: count do: action [ self asDigitsToPower: count do: action ]
]
