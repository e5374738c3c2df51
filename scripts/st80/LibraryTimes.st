"Times the library on inputs of two sizes, ten times apart, so that work that grows too fast shows.
Prints the least of three times for each, in milliseconds, and their ratio."
Object subclass: LibraryTimes [
  | numbers words |
  LibraryTimes class >> reportFor: size [
    (self selectors select: [ :each | each beginsWith: 'time' ]) do: [ :job |
      | small large |
      small := (self new setSize: size // 10) millisecondsFor: job.
      large := (self new setSize: size) millisecondsFor: job.
      Transcript show: ((job withoutPrefix: 'time') padRightTo: 20).
      { small. large. large / small } do: [ :each | Transcript show: ((each printShowingDecimalPlaces: 1) padLeftTo: 9) ].
      Transcript cr ]
  ]
  setSize: size [
    numbers := (1 to: size) asArray shuffleBy: (Random seed: 1).
    words := numbers collect: [ :each | 'w' , each printString ]
  ]
  millisecondsFor: job [ ^((1 to: 3) collect: [ :turn | Time microsecondsToRun: [ self perform: job ] ]) min / 1000 ]

  timeQueue [ | queue | queue := OrderedCollection new. numbers do: [ :each | queue add: each ]; do: [ :each | queue removeFirst ] ]
  timeEnumerating [ (numbers select: #even thenCollect: #squared) inject: 0 into: [ :sum :each | sum + each ] ]
  timeSetOfIntegers [ | set | set := numbers asSet. numbers do: [ :each | set remove: each ] ]
  timeDictionaryOfStrings [ | table | table := Dictionary new. words do: [ :each | table at: each put: 1 ]; do: [ :each | table at: each ] ]
  timeSorting [ numbers sorted ]
  timeHeap [ | heap | heap := Heap withAll: numbers. [ heap isEmpty ] whileFalse: [ heap removeFirst ] ]
  timeSortedInsertion [ | sorted | sorted := SortedCollection new. numbers do: [ :each | sorted add: each ] ]
  timePrintingAndParsing [ numbers do: [ :each | each printString asNumber ] ]
  timeJoiningAndSplitting [ (' ' join: words) substrings ]
  timeRegex [ (' ' join: words) allRegexMatches: '\d+7 ' ]
]

LibraryTimes reportFor: (Smalltalk arguments at: 1 ifAbsent: [ '200000' ]) asNumber
