SequenceableCollection extend [
  indexOfSubCollection: part ifAbsent: aBlock [
    ^self indexOfSubCollection: part startingAt: 1 ifAbsent: aBlock
  ]

  SequenceableCollection class >> join: sequences separatedBy: separator [
    ^self streamContents: [ :out | sequences do: [ :each | out nextPutAll: each ] separatedBy: [ out nextPutAll: separator ] ]
  ]
  indexOfLast: element ifAbsent: absentBlock [ ^self lastIndexOf: element ifAbsent: absentBlock ]
  from: start to: stop doWithIndex: action [ start to: stop do: [ :index | action value: (self at: index) value: index ] ]
  nextPutAllOn: out [ out nextPutAll: self ]
  readWriteStream [ ^(ReadWriteStream with: self) reset; yourself ]
  with: other [ ^self with: other collect: [ :a :b | { a. b } ] ]
]
