"Arrays, intervals and lists, where Pharo and GNU Smalltalk agree."
CollectionTestCase subclass: SequenceTest [
  testEnumerating [
    { #(1 2 3 4). 1 to: 4. #[1 2 3 4]. #(1 2 3 4) asOrderedCollection. #(4 2 1 3) asSortedCollection }
    do: [ :each |
      self assert: (each collect: [ :n | n * n ]) holds: #(1 4 9 16).
      self assert: (each select: [ :n | n even ]) holds: #(2 4).
      self assert: (each reject: [ :n | n even ]) holds: #(1 3).
      self assert: (each inject: 0 into: [ :sum :n | sum * 10 + n ]) equals: 1234.
      self assert: (each fold: [ :a :b | a - b ]) equals: -8.
      self assert: (each detect: [ :n | n > 9 ] ifNone: [ #none ]) equals: #none.
      self assert: (each with: #(4 3 2 1) collect: [ :a :b | a * b ]) holds: #(4 6 6 4).
      self assert: each reverse holds: #(4 3 2 1).
      self assert: (each copyFrom: 2 to: 3) holds: #(2 3).
      self assert: each , #(5) holds: #(1 2 3 4 5).
      self assert: (each indexOf: 3) equals: 3.
      self assert: (each indexOf: 7) equals: 0.
      self should: [ each at: 5 ] raise: Error.
      self should: [ each at: 0 ] raise: Error ]
  ]
  testCopying [
    self assert: (#(1 2 3) copyFrom: 3 to: 2) equals: #().
    self assert: (#(1 2 1) copyWithout: 1) equals: #(2).
    self assert: (#(1 2 3) copyReplaceFrom: 2 to: 2 with: #(7 8)) equals: #(1 7 8 3).
    self assert: (#(1 2 3) copyReplaceFrom: 2 to: 1 with: #(7)) equals: #(1 7 2 3).
    self assert: (#(1 1 1 2) copyReplaceAll: #(1 1) with: #(0)) equals: #(0 1 2).
    self assert: (#(1 2 3 2 4) copyAfter: 2) equals: #(3 2 4).
    self assert: (#(1 2 3 2 4) copyUpToLast: 2) equals: #(1 2 3).
    self should: [ #(1 2) copyFrom: 1 to: 3 ] raise: Error
  ]
  testIntervals [
    self assert: (5 to: 1 by: -2) holds: #(5 3 1).
    self assert: (1 to: 0) size equals: 0.
    self assert: (1 to: 10 by: 4) last equals: 9.
    self assert: (0 to: 1 by: 1 / 2) holds: { 0. 1 / 2. 1 }.
    self deny: ((1 to: 9 by: 2) includes: 4).
    self assert: ((1 to: 9 by: 2) includes: 9)
  ]
  testOrderedCollectionAgreesWithAnArray [
    | list model index |
    list := OrderedCollection new.
    model := #().
    (self numbers: 150 below: 1000) do: [ :n |
      index := n \\ (model size + 1).
      (n \\ 5 < 3 or: [ index = 0 ])
        ifTrue: [
          list add: n afterIndex: index.
          model := (model copyFrom: 1 to: index) , { n } , (model copyFrom: index + 1 to: model size) ]
        ifFalse: [
          self assert: (list removeAtIndex: index) equals: (model at: index).
          model := (model copyFrom: 1 to: index - 1) , (model copyFrom: index + 1 to: model size) ] ].
    self assert: list holds: model
  ]
  testBothEnds [
    | list |
    list := OrderedCollection new.
    1 to: 20 do: [ :n | list addFirst: n negated; addLast: n ].
    18 timesRepeat: [ list removeFirst; removeLast ].
    self assert: list holds: #(-2 -1 1 2).
    list copy removeFirst.
    self assert: list first equals: -2.
    self should: [ OrderedCollection new removeFirst ] raise: Error.
    self should: [ list remove: 7 ] raise: Error
  ]
  testSorting [
    | numbers sorted oneByOne |
    numbers := self numbers: 60 below: 40.
    sorted := numbers copy sort: [ :a :b | a > b ].
    2 to: 60 do: [ :index | self assert: (sorted at: index - 1) >= (sorted at: index) ].
    self assert: sorted asBag equals: numbers asBag.
    oneByOne := SortedCollection sortBlock: [ :a :b | a >= b ].
    numbers do: [ :each | oneByOne add: each ].
    self assert: oneByOne holds: sorted.
    self should: [ oneByOne addFirst: 1 ] raise: Error
  ]
]
