"This needs a collector that collects, so it is not among the tests that run under every one."
TestCase subclass: WeakReferenceTest [
  testADeadTargetIsCleared [
    | reference |
    reference := self referenceToGarbage.
    Smalltalk garbageCollect.
    self assert: reference value isNil
  ]

  referenceToGarbage [ ^WeakReference to: Object new ]
]
