"A stream of the values that a block passes to yield:. The block runs in a Process of its own, only as far as
 the reader has asked. An Error that it does not handle is signalled again in the reader."
Stream subclass: Generator [
  | block process wanted delivered ahead finished failure |
  Generator class >> on: block [ ^self basicNew on: block ]
  Generator class >> on: source do: action [
    ^self on: [ :generator | source do: [ :each | action value: generator value: each ] ]
  ]
  Generator class >> inject: initial into: successor [
    ^self on: [ :generator | | last |
      last := initial.
      [ generator yield: last. last := successor value: last ] repeat ]
  ]
  on: aBlock [
    block := aBlock.
    wanted := Semaphore new.
    delivered := Semaphore new.
    ahead := OrderedCollection new: 1.
    finished := false.
    process := nil
  ]

  atEnd [ (ahead isEmpty and: [ finished not ]) ifTrue: [ self advance ]. ^ahead isEmpty ]
  next [ ^self atEnd ifFalse: [ ahead removeFirst ] ]
  peek [ ^self atEnd ifFalse: [ ahead first ] ]
  close [ finished ifFalse: [ finished := true. process ifNotNil: [ process terminate ] ]. ahead removeAll ]
  reset [ self close; on: block ]

  yield: element [ ahead addLast: element. delivered signal. wanted wait ]
  value: element [ self yield: element ]
  nextPut: element [ self yield: element. ^element ]

  advance [
    process ifNil: [ process := [ self produce ] fork ] ifNotNil: [ wanted signal ].
    delivered wait.
    failure ifNotNil: [ :error | failure := nil. error signal ]
  ]
  produce [
    [ block value: self ] on: Error do: [ :error | failure := error copy ].
    finished := true.
    delivered signal
  ]
]
