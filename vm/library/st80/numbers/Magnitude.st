"Something that can be compared along a line. A subclass defines <, = and hash."
Object subclass: Magnitude [
  < other [ ^self subclassResponsibility ]
  > other [ ^other < self ]
  <= other [ ^(other < self) not ]
  >= other [ ^(self < other) not ]
  between: low and: high [ ^self >= low and: [ self <= high ] ]
  max: other [ ^self > other ifTrue: [ self ] ifFalse: [ other ] ]
  min: other [ ^self < other ifTrue: [ self ] ifFalse: [ other ] ]
  min: high max: low [ ^(self min: high) max: low ]
  threeWayCompareTo: other [
    ^self = other ifTrue: [ 0 ] ifFalse: [ self < other ifTrue: [ -1 ] ifFalse: [ 1 ] ]
  ]
  clampBetween: low and: high [ ^self min: high max: low ]

  beBetween: low and: high [ ^self min: high max: low ]
  compareWith: other ifLesser: less ifEqual: same ifGreater: more [
    ^({ less. same. more } at: (self threeWayCompareTo: other) + 2) value
  ]
]
