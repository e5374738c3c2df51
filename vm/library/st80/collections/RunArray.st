"An array that stores each run of equal elements once. Ends holds the index at which each run stops."
ArrayedCollection subclass: RunArray [
  | ends values |
  RunArray class >> new: size [ ^self new: size withAll: nil ]
  RunArray class >> new: size withAll: element [
    ^self basicNew initialize; add: element withOccurrences: size; yourself
  ]
  RunArray class >> runs: lengths values: elements [
    | result |
    result := self new.
    elements with: lengths do: [ :each :length | result add: each withOccurrences: length ].
    ^result
  ]
  initialize [ ends := OrderedCollection new: 1. values := OrderedCollection new: 1 ]
  postCopy [ ends := ends copy. values := values copy ]

  size [ ^ends isEmpty ifTrue: [ 0 ] ifFalse: [ ends last ] ]
  values [ ^values asArray ]
  runs [ ^ends asArray withIndexCollect: [ :end :run | end - (self startOf: run) + 1 ] ]
  startOf: run [ ^run = 1 ifTrue: [ 1 ] ifFalse: [ (ends at: run - 1) + 1 ] ]
  runAt: index [
    | low high middle |
    (index between: 1 and: self size) ifFalse: [ ^self errorSubscriptBounds: index ].
    low := 1.
    high := ends size.
    [ low < high ] whileTrue: [
      middle := low + high // 2.
      (ends at: middle) < index ifTrue: [ low := middle + 1 ] ifFalse: [ high := middle ] ].
    ^low
  ]
  at: index [ ^values at: (self runAt: index) ]
  at: index put: element [
    | run |
    (self at: index) = element ifTrue: [ ^element ].
    self endRunAt: index - 1; endRunAt: index.
    run := self runAt: index.
    values at: run put: element.
    self mergeAfter: run; mergeAfter: run - 1.
    ^element
  ]
  endRunAt: index [
    | run |
    index = 0 ifTrue: [ ^self ].
    run := self runAt: index.
    (ends at: run) = index ifTrue: [ ^self ].
    ends add: index beforeIndex: run.
    values add: (values at: run) beforeIndex: run
  ]
  mergeAfter: run [
    ((run between: 1 and: ends size - 1) and: [ (values at: run) = (values at: run + 1) ])
      ifTrue: [ ends removeAt: run. values removeAt: run ]
  ]
  add: element [ ^self add: element withOccurrences: 1 ]
  addLast: element [ ^self add: element ]
  add: element withOccurrences: count [
    count > 0 ifFalse: [ ^element ].
    ends addLast: self size + count.
    values addLast: element.
    self mergeAfter: ends size - 1.
    ^element
  ]
  runsAndValuesDo: action [ self runs with: values do: action ]
  runLengthAt: index [ ^(ends at: (self runAt: index)) - index + 1 ]
  withStartStopAndValueDo: action [ ends withIndexDo: [ :end :run | action value: (self startOf: run) value: end value: (values at: run) ] ]
]
