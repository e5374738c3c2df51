TestCase subclass: ArithmeticTest [
  testDivisionsRoundAsTheirNamesSay [
    self assert: { -7 // 2. -7 \\ 2. -7 quo: 2. -7 rem: 2 } equals: #(-4 1 -3 -1).
    self assert: { 7.5 // -2. 7.5 \\ -2. 7.5 quo: -2. 7.5 rem: -2 } equals: #(-4 -0.5 -3 1.5).
    self assert: { 26s3 \\ (-3 / 2). 7.5s1 rem: 2 } printString equals: { -1. 1.5s1 } printString.
    self assert: { -7 / 2 // 1. -7 / 2 \\ 1 } equals: { -4. 1 / 2 }
  ]

  testFractionsAreInLowestTerms [
    self assert: (6 / -4) printString equals: '-3/2'.
    self assert: (1 / 6) + (5 / 6) identicalTo: 1.
    self assert: (1 / 6) - (1 / 6) identicalTo: 0.
    self assert: (2 / 3) * 0 identicalTo: 0.
    self assert: ((1 / 6) + (1 / 10)) printString equals: '4/15'.
    self assert: (2 - (1 / 3)) printString equals: '5/3'
  ]

  testFieldLawsHoldForRandomFractions [
    | random draw |
    random := Random seed: 17.
    draw := [ (random between: -50 and: 50) / (random nextInteger: 60) ].
    10 timesRepeat: [
      | a b c |
      a := draw value. b := draw value. c := draw value.
      self assert: a + b * c equals: a * c + (b * c).
      self assert: a - b + b equals: a ]
  ]

  testEveryDivisionByZeroCanBeResumed [
    { 3. 1 << 70. 3.5. 1 / 3. 1.5s1 } do: [ :each |
      #(0 0.0 0s2) do: [ :zero |
        self assert: ([ each / zero ] on: ZeroDivide do: [ :error | error resume: error dividend ])
          equals: each ] ].
    #(#// #\\ #quo: #rem:) do: [ :each | self should: [ 3 perform: each with: 0 ] raise: ZeroDivide ]
  ]

  testTheMoreGeneralKindWins [
    self assert: (1 + 0.5s1) printString equals: '1.5s1'.
    self assert: (1 / 4 + 0.500s3) printString equals: '3/4'.
    self assert: (0.5s1 * 0.25s2) printString equals: '0.13s2'.
    self assert: (7.3 roundTo: 2) identicalTo: 8.0.
    self assert: 0.5s1 + 0.25 identicalTo: 0.75.
    self assert: 0.25 + (1 / 2) identicalTo: 0.75.
    self assert: 2 * (3 @ 4) equals: 6 @ 8
  ]

  testComparisonIsExact [
    self deny: 1 / 10 equals: 0.1.
    self deny: 0.1 equals: 0.1s1.
    self assert: 1 / 10 < 0.1 & (0.1 > (1 / 10)) & (0.1s1 < 0.1).
    self assert: (1 << 53) + 1 > (1 << 53) asFloat.
    self assert: (1 << 2000) / 3 < Float infinity.
    self deny: 1 / 3 < Float nan | (1 / 3 >= Float nan) | (Float nan <= (1 / 3)).
    self deny: 1 / 2 equals: nil.
    self should: [ 1 < nil ] raise: Error
  ]

  testEqualNumbersHashAlike [
    { #(2 2.0 2s3). { 3 / 8. 0.375. 0.375s3 }. { 1 << 80. (1 << 80) asFloat }.
      { 1 / (1 << 1074). Float fmin }. #(0 -0.0) }
      do: [ :group |
        group do: [ :each |
          self assert: each = group first & (group first = each).
          self assert: each hash equals: group first hash ] ]
  ]

  testConversionToFloatRoundsToTheNearestEven [
    | ulp |
    ulp := 1 / (1 << 52).
    self assert: (ulp / 2 + 1) asFloat equals: 1.0.
    self assert: (ulp * 3 / 2 + 1) asFloat equals: ulp * 2 + 1.
    self assert: (ulp / 2 + 1 + (1 / (1 << 200))) asFloat equals: 1.0 successor.
    self assert: (1 / (1 << 1075)) asFloat equals: 0.
    self assert: (3 / (1 << 1076)) asFloat equals: Float fmin.
    self assert: ((1 << 1100) / -3) asFloat equals: Float negativeInfinity.
    self assert: 0.1 asFraction equals: 3602879701896397 / 36028797018963968.
    self assert: 0.1 asApproximateFraction equals: 1 / 10
  ]

  testRounding [
    self assert: { (5 / 2) rounded. (-5 / 2) rounded. 2.5 rounded. -2.5s1 rounded } equals: #(3 -3 3 -3).
    self assert: { (-5 / 2) floor. (-5 / 2) ceiling. (-5 / 2) truncated. -2.5s1 floor }
      equals: #(-3 -2 -2 -3).
    self assert: { 17 roundTo: 5. 17 roundUpTo: 5. -17 truncateTo: 5. 2.675 round: 2 }
      equals: #(15 20 -15 2.67)
  ]

  testPowersAndRootsAreExactWhereTheyCanBe [
    self assert: (2 raisedTo: -3) equals: 1 / 8.
    self assert: (-8 / 27 raisedTo: 2 / 3) equals: 4 / 9.
    self assert: 16 sqrt identicalTo: 4.
    self assert: (10 raisedTo: 401) sqrt equals: 3.1622776601683794e200.
    self assert: (2 raisedTo: 0.5) equals: 2 sqrt.
    self assert: { 8 log: 2. 1000 floorLog: 10. 999 floorLog: 10. 1 / 8 floorLog: 2. 9 ceilingLog: 2 }
      equals: #(3 3 2 -3 4).
    self assert: ((10 raisedTo: 500) log closeTo: 500 precision: 1.0e-12).
    self assert: (4 raisedTo: 13 modulo: 497) equals: 445.
    self should: [ -4 sqrt ] raise: DomainError.
    self should: [ -2 raisedTo: 0.5 ] raise: DomainError.
    self should: [ 0.0 raisedTo: -1 ] raise: ZeroDivide
  ]

  testIntegers [
    self assert: 25 factorial equals: 15511210043330985984000000.
    self assert: { 0 factorial. 10 take: 3. -4 lcm: 6. 12 lowBit. 12 highBit. 7 bitCount }
      equals: #(1 120 12 3 4 3).
    self assert: { -2 bitAt: 100. 0 bitAt: 3 put: 1. 7 bitAt: 1 put: 0. 5 bitInvert } equals: #(1 4 6 -6).
    self assert: (SmallInteger maxVal + 1) class equals: LargePositiveInteger.
    self assert: SmallInteger minVal class equals: SmallInteger.
    self assert: ((1 to: 30) select: [ :each | each isPrime ]) asArray equals: (Integer primesUpTo: 30).
    self assert: ((1 << 31) - 1) isPrime.
    self deny: 3215031751 isPrime
  ]

  testModularArithmeticAndBytes [
    self assert: { 3 reciprocalModulo: 11. 89 nextPrime. 6 bitReverse: 4 } equals: #(4 97 6).
    self assert: (258 asByteArrayOfSize: 3) equals: #[0 1 2].
    self should: [ 4 reciprocalModulo: 6 ] raise: DomainError
  ]

  testInverseHyperbolicFunctions [
    self assert: 1.0e-20 arcSinh equals: 1.0e-20.
    { -2 sinh arcSinh. 2 cosh arcCosh. 0.5 tanh arcTanh }
      with: #(-2 2 0.5) do: [ :actual :expected | self assert: actual closeTo: expected precision: 1.0e-14 ]
  ]

  testSinglePrecision [
    self
      assert: ({ 0.1. -1.5. 1.0e-45. 1.0e39. 16777217.0 } collect: [ :each | each asIEEE32BitWord ])
      equals: #(16r3DCCCCCD 16rBFC00000 1 16r7F800000 16r4B800000).
    self assert: (Float fromIEEE32Bit: 16r3DCCCCCD) equals: 0.10000000149011612
  ]

  testFloatCharacterization [
    self assert: 1.0 + Float epsilon equals: 1.0 successor.
    self assert: Float fmax successor equals: Float infinity.
    self assert: Float fminNormalized predecessor + Float fmin equals: Float fminNormalized.
    self assert: { Float fmax exponent. Float fminNormalized exponent. Float fmin exponent }
      equals: { Float emax. Float emin. -1074 }.
    self assert: Float nan isNaN & Float nan isFinite not & Float infinity isInfinite
  ]
]
