"A sort that takes n log n comparisons at worst, and about n for elements that are already in order.
 As in Pharo, ties keep their order if the sort block is written with <=, and are reversed if with <."
Object subclass: MergeSort [
  | precedes |
  Ascending := nil.
  MergeSort class >> ascending [ ^Ascending ifNil: [ Ascending := [ :a :b | a <= b ] ] ]
  MergeSort class >> sorted: elements by: sortBlock [
    ^self basicNew sort: (Array withAll: elements) by: (sortBlock ifNil: [ self ascending ])
  ]

  sort: array by: sortBlock [
    precedes := sortBlock.
    array size > 1 ifTrue: [ self sort: array copy into: array from: 1 to: array size ].
    ^array
  ]
  sort: source into: target from: start to: stop [
    "On entry both arrays hold the same elements in that range."
    | middle |
    middle := start + stop // 2.
    start < middle ifTrue: [ self sort: target into: source from: start to: middle ].
    middle + 1 < stop ifTrue: [ self sort: target into: source from: middle + 1 to: stop ].
    (precedes value: (source at: middle) value: (source at: middle + 1))
      ifTrue: [ target replaceFrom: start to: stop with: source startingAt: start ]
      ifFalse: [ self merge: source into: target from: start through: middle to: stop ]
  ]
  merge: source into: target from: start through: middle to: stop [
    | left right a b |
    left := start.
    right := middle + 1.
    start to: stop do: [ :index |
      a := source at: left.
      b := source at: right.
      (precedes value: a value: b)
        ifTrue: [
          target at: index put: a.
          (left := left + 1) > middle ifTrue: [
            ^target replaceFrom: index + 1 to: stop with: source startingAt: right ] ]
        ifFalse: [
          target at: index put: b.
          (right := right + 1) > stop ifTrue: [
            ^target replaceFrom: index + 1 to: stop with: source startingAt: left ] ] ]
  ]
]
