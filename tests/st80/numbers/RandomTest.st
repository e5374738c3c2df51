TestCase subclass: RandomTest [
  testTheSequenceIsParkAndMillers [
    | random |
    random := Random seed: 1.
    self assert: ((1 to: 3) collect: [ :each | random next. random seed ])
      equals: #(16807 282475249 1622650073)
  ]

  testNewGeneratorsDiffer [ self deny: Random new next equals: Random new next ]

  testIntegersCoverTheirRange [
    | random |
    random := Random seed: 0.
    self assert: ((1 to: 40) collect: [ :each | random between: -1 and: 2 ]) asSet equals: #(-1 0 1 2) asSet.
    self
      assert: (((1 to: 8) collect: [ :each | (random nextInteger: 1 << 100) highBit ])
        inject: 0 into: [ :a :b | a max: b ])
      equals: 100.
    self should: [ random nextInteger: 0 ] raise: Error
  ]
]
