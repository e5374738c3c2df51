AtomicObject extend [
  "The lock comes first, since initialize takes it."
  AtomicObject class >> new [
    | instance |
    AtomicObject prepare.
    instance := self basicNew.
    Mirror fieldOf: instance at: 1 put: self newLock.
    instance initialize.
    ^instance
  ]
]
