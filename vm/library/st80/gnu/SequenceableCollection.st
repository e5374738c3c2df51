SequenceableCollection extend [
  indexOfSubCollection: part ifAbsent: aBlock [
    ^self indexOfSubCollection: part startingAt: 1 ifAbsent: aBlock
  ]
]
