"An arithmetic progression. It cannot be changed, and its copies are Arrays."
SequenceableCollection subclass: Interval [
  | start stop step |
  Interval class >> from: start to: stop [ ^self from: start to: stop by: 1 ]
  Interval class >> from: start to: stop by: step [ ^self basicNew setFrom: start to: stop by: step ]
  Interval class >> new [ ^self from: 1 to: 0 ]
  Interval class >> withAll: numbers [
    | all interval |
    all := numbers asArray.
    all isEmpty ifTrue: [ ^self new ].
    interval := self from: all first to: all last by: (all at: 2 ifAbsent: [ all first + 1 ]) - all first.
    (interval hasEqualElements: all) ifFalse: [ ^self error: 'the numbers are not evenly spaced' ].
    ^interval
  ]
  setFrom: first to: limit by: increment [
    increment = 0 ifTrue: [ ^self error: 'the step of an Interval cannot be zero' ].
    start := first. stop := limit. step := increment
  ]

  species [ ^Array ]
  isInterval [ ^true ]
  start [ ^start ]
  stop [ ^stop ]
  step [ ^step ]
  increment [ ^step ]
  extent [ ^stop - start ]
  size [
    | steps |
    steps := stop - start.
    "Rounding must not lose the last element of 0 to: 0.3 by: 0.1."
    step isFloat ifTrue: [ ^(steps / step + 1.0e-9) floor + 1 max: 0 ].
    ^steps // step + 1 max: 0
  ]
  at: index [
    (index isInteger and: [ index between: 1 and: self size ]) ifFalse: [ ^self errorSubscriptBounds: index ].
    ^start + (index - 1 * step)
  ]
  at: index put: element [ ^self error: 'an Interval cannot be changed' ]
  add: element [ ^self shouldNotImplement ]
  do: action [ 0 to: self size - 1 do: [ :index | action value: start + (index * step) ] ]
  reverseDo: action [ self size - 1 to: 0 by: -1 do: [ :index | action value: start + (index * step) ] ]
  collect: transform [
    | result |
    result := self species new: self size.
    1 to: result size do: [ :index | result at: index put: (transform value: start + (index - 1 * step)) ].
    ^result
  ]
  indexOf: element startingAt: first [
    | index |
    (element isNumber and: [ element isFloat not or: [ element isFinite ] ]) ifFalse: [ ^0 ].
    index := (element - start / step) rounded + 1.
    ^((index between: (first max: 1) and: self size) and: [ (self at: index) = element ])
      ifTrue: [ index ]
      ifFalse: [ 0 ]
  ]
  rangeIncludes: number [ ^number between: (start min: stop) and: (start max: stop) ]
  toSearchFor: elements [ ^self ]
  printOn: out [
    out nextPut: $(; print: start; nextPutAll: ' to: '; print: stop.
    step = 1 ifFalse: [ out nextPutAll: ' by: '; print: step ].
    out nextPut: $)
  ]
  storeOn: out [ self printOn: out ]
]
