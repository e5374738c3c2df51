TestCase subclass: NumberTextTest [
  testFloatsPrintTheirShortestDigits [
    self
      assert: ({ 0.1. 100.0. -1.25e-7. 1.0e16. 1.0e15. 0.0001. 0.1 + 0.2. Float negativeZero }
        collect: [ :each | each printString ])
      equals: #('0.1' '100.0' '-1.25e-7' '1.0e16' '1000000000000000.0' '0.0001' '0.30000000000000004' '-0.0')
  ]

  testOtherRadixes [
    self assert: { 255 printString: 16. -5 storeStringBase: 2. 2.5 printString: 2. 1 / 16 printString: 16 }
      equals: #('FF' '-2r101' '10.1' '1/10').
    self assert: (Number readFrom: (0.1 printString: 3) base: 3) equals: 0.1.
    self assert: (Number readFrom: (1.0e-20 printString: 16) base: 16) equals: 1.0e-20
  ]

  testPaddingAndPlaces [
    self assert: { -7 printStringPadded: 4. -7 printStringLength: 4.
        -1234567 asStringWithCommas. 1994 printStringRoman }
      equals: #('-007' '  -7' '-1,234,567' 'MCMXCIV').
    self assert: 2000342 asWords equals: 'two million, three hundred forty-two'.
    self assert: { 2 / 3 printShowingDecimalPlaces: 3. -0.001 printShowingDecimalPlaces: 2.
        9.999 printShowingDecimalPlaces: 2 }
      equals: #('0.667' '0.00' '10.00')
  ]

  testReadingAgreesWithTheCompiler [
    #('12' '-12' '16r1F' '-16r1F' '2r1.1' '1e3' '1e-3' '1.5e10' '1.50s2' '3s' '4.9e-324'
      '123456789012345678901234567890')
      do: [ :text |
        self assert: (Number readFrom: text) printString equals: (Compiler evaluate: text) printString ]
  ]

  testReadingStopsAfterTheNumber [
    #(('12. x' '. x') ('1e' 'e') ('1e-x' 'e-x') ('3rd' 'rd') ('5sec' 'sec') ('1.5,2' ',2')) do: [ :pair |
      | stream |
      stream := ReadStream on: pair first.
      Number readFrom: stream.
      self assert: stream upToEnd equals: pair last ]
  ]

  testTextThatIsNoNumber [
    self should: [ Number readFrom: 'x1' ] raise: Error.
    self assert: (Number readFrom: '' ifFail: [ #none ]) equals: #none.
    self deny: (NumberParser isNumber: '1x').
    self assert: (Integer readFrom: 'ff.8' base: 16) equals: 255
  ]
]
