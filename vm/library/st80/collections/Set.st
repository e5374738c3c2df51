"A collection without order in which no two elements are equal. NilElement stands in the table for nil."
HashedCollection subclass: Set [
  keyOf: entry [ ^entry ]
  scanFor: element [
    | index entry |
    index := self homeOf: element hash.
    [ (entry := array at: index) == nil or: [ entry = element ] ] whileFalse: [
      index := index = array size ifTrue: [ 1 ] ifFalse: [ index + 1 ] ].
    ^index
  ]
  slotFor: element [ ^self scanFor: (element ifNil: [ NilElement ]) ]

  add: element [
    | index |
    index := self slotFor: element.
    (array at: index) ifNil: [ self atNewIndex: index put: (element ifNil: [ NilElement ]) ].
    ^element
  ]
  remove: element ifAbsent: absentBlock [
    | index |
    index := self slotFor: element.
    (array at: index) ifNil: [ ^absentBlock value ].
    self removeIndex: index.
    ^element
  ]
  includes: element [ ^(array at: (self slotFor: element)) ~~ nil ]
  occurrencesOf: element [ ^(self includes: element) ifTrue: [ 1 ] ifFalse: [ 0 ] ]
  like: element [ ^self like: element ifAbsent: [ nil ] ]
  like: element ifAbsent: absentBlock [
    | entry |
    entry := (array at: (self slotFor: element)) ifNil: [ ^absentBlock value ].
    ^entry == NilElement ifFalse: [ entry ]
  ]
  do: action [
    | slots |
    slots := array.
    1 to: slots size do: [ :index |
      (slots at: index) ifNotNil: [ :entry | action value: (entry == NilElement ifFalse: [ entry ]) ] ]
  ]
  anyOne [
    "Always starting at the first slot would make it quadratic to empty a large set by anyOne and remove:."
    | index |
    (tally = 0 or: [ array size < 128 ]) ifTrue: [ ^super anyOne ].
    index := self homeOf: tally.
    [ (array at: index) == nil ] whileTrue: [ index := index \\ array size + 1 ].
    ^(array at: index) == NilElement ifFalse: [ array at: index ]
  ]
  = other [ ^self species == other species and: [ tally = other size and: [ self includesAll: other ] ] ]
  isSet [ ^true ]
  asSet [ ^self ]
  toSearchFor: elements [ ^self ]
  union: elements [ ^self , elements ]
  + elements [ ^elements isCollection ifTrue: [ self union: elements ] ifFalse: [ super + elements ] ]
  - elements [ ^elements isCollection ifTrue: [ self difference: elements ] ifFalse: [ super - elements ] ]
]
