"What the tests of collections, text and streams share."
TestCase subclass: CollectionTestCase [
  assert: collection holds: elements [ self assert: collection asArray equals: elements asArray ]
  assert: collection holdsInAnyOrder: elements [
    self assert: collection asSortedCollection holds: elements asSortedCollection
  ]
  numbers: count below: limit [
    "The same scattered integers each time."
    | seed |
    seed := 12345.
    ^(1 to: count) collect: [ :index | (seed := seed * 1309 + 13849 \\ 65536) // 16 \\ limit ]
  ]
]
