"A collection without order that counts how often each element was added."
Collection subclass: Bag [
  | contents tally |
  Bag class >> new [ ^self new: 3 ]
  Bag class >> new: capacity [
    ^self basicNew setContents: (self contentsClass new: capacity); initialize; yourself
  ]
  Bag class >> contentsClass [ ^Dictionary ]
  setContents: counts [ contents := counts. tally := counts sum ]
  postCopy [ contents := contents copy ]

  size [ ^tally ]
  add: element [ ^self add: element withOccurrences: 1 ]
  add: element withOccurrences: count [
    count > 0 ifFalse: [ ^element ].
    contents at: element put: (self occurrencesOf: element) + count.
    tally := tally + count.
    ^element
  ]
  remove: element ifAbsent: absentBlock [
    | count |
    count := self occurrencesOf: element.
    count = 0 ifTrue: [ ^absentBlock value ].
    count = 1 ifTrue: [ contents removeKey: element ] ifFalse: [ contents at: element put: count - 1 ].
    tally := tally - 1.
    ^element
  ]
  removeAll [ self setContents: contents copyEmpty ]
  occurrencesOf: element [ ^contents at: element ifAbsent: [ 0 ] ]
  includes: element [ ^contents includesKey: element ]
  do: action [ contents keysAndValuesDo: [ :element :count | count timesRepeat: [ action value: element ] ] ]
  doWithOccurrences: action [ contents keysAndValuesDo: action ]
  keysAndValuesDo: action [ contents keysAndValuesDo: action ]
  valuesAndCounts [ ^contents ]
  sortedCounts [
    ^(contents associations collect: [ :each | each value -> each key ]) sort: [ :a :b | a key >= b key ]
  ]
  sortedByCount [ ^self sortedCounts ]
  sortedElements [ ^contents associations sort ]
  rehash [ contents rehash ]
  asSet [ ^contents keys asSet ]
  toSearchFor: elements [ ^self ]
  = other [ ^self species == other species and: [ contents = other valuesAndCounts ] ]

  cumulativeCounts [
    | sum |
    sum := 0.
    ^self sortedCounts collect: [ :each | ((sum := sum + each key) * 100.0 / tally roundTo: 0.1) -> each value ]
  ]
  removeKey: element ifAbsent: absentBlock [ tally := tally - (contents removeKey: element ifAbsent: [ ^absentBlock value ]). ^element ]
]
