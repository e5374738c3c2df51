"The ratio of two integers in lowest terms. Its denominator is above 1."
Number subclass: Fraction [
  | numerator denominator |

  Fraction class >> numerator: top denominator: bottom [
    | divisor |
    "A subclass may be the ratio of other things."
    (self == Fraction or: [ top isInteger & bottom isInteger ]) ifFalse: [ ^self basicNew setNumerator: top denominator: bottom ].
    bottom = 0 ifTrue: [ ^top divideByZero ].
    divisor := (top gcd: bottom) * bottom sign.
    ^self coprime: top // divisor over: bottom // divisor
  ]

  Fraction class >> readFrom: source base: radix [
    | stream top |
    stream := source isString ifTrue: [ source readStream ] ifFalse: [ source ].
    top := super readFrom: stream base: radix.
    ^((stream peekFor: $/) ifTrue: [ top / (super readFrom: stream base: radix) ] ifFalse: [ top ]) asFraction
  ]
  Fraction class >> fromString: text [ ^self readFrom: text ]

  Fraction class >> coprime: top over: bottom [
    ^bottom = 1 ifTrue: [ top ] ifFalse: [ self basicNew setNumerator: top denominator: bottom ]
  ]

  setNumerator: top denominator: bottom [ numerator := top. denominator := bottom ]
  numerator [ ^numerator ]
  denominator [ ^denominator ]
  reduced [ ^Fraction numerator: numerator denominator: denominator ]

  "Common factors go first, so that a long sum never takes the gcd of two long integers (Knuth, 4.5.1)."
  + number [
    | common top rest |
    (self isPeer: number) ifFalse: [ ^number adaptToFraction: self andSend: #+ ].
    common := denominator gcd: number denominator.
    top := numerator * (number denominator // common) + (number numerator * (denominator // common)).
    top = 0 ifTrue: [ ^0 ].
    rest := top gcd: common.
    ^Fraction coprime: top // rest over: denominator // common * (number denominator // rest)
  ]

  * number [
    | first second |
    (self isPeer: number) ifFalse: [ ^number adaptToFraction: self andSend: #* ].
    first := numerator gcd: number denominator.
    second := denominator gcd: number numerator.
    ^Fraction
      coprime: numerator // first * (number numerator // second)
      over: denominator // second * (number denominator // first)
  ]

  - number [
    ^(self isPeer: number)
      ifTrue: [ self + number negated ]
      ifFalse: [ number adaptToFraction: self andSend: #- ]
  ]

  / number [
    number = 0 ifTrue: [ ^self divideByZero ].
    (self isPeer: number) ifFalse: [ ^number adaptToFraction: self andSend: #/ ].
    ^self * number reciprocal
  ]

  negated [ ^Fraction coprime: numerator negated over: denominator ]
  reciprocal [ ^Fraction coprime: denominator * numerator sign over: numerator abs ]
  squared [ ^Fraction coprime: numerator squared over: denominator squared ]
  sqrt [ ^Powers squareRootOf: self ]
  ln [ ^Powers lnOfRational: self ]
  log [ ^self asFloat > 0.0 & self asFloat isFinite ifTrue: [ super log ] ifFalse: [ self ln / 10 ln ] ]

  < number [ ^self compare: #< with: number ]
  > number [ ^self compare: #> with: number ]
  <= number [ ^self compare: #<= with: number ]
  >= number [ ^self compare: #>= with: number ]

  compare: selector with: number [
    (self isPeer: number) ifFalse: [ ^number adaptToNumber: self andCompare: selector ].
    ^numerator * number denominator perform: selector with: number numerator * denominator
  ]

  = other [
    (self isPeer: other) ifFalse: [ ^self equalsOtherKind: other ].
    ^numerator = other numerator and: [ denominator = other denominator ]
  ]

  "Only a fraction over a power of two can equal a Float."
  hash [
    (denominator isPowerOfTwo and: [ numerator highBitOfMagnitude <= 53 ]) ifTrue: [ ^self asFloat hash ].
    ^numerator hash hashMultiply bitXor: denominator hash
  ]

  isPeer: other [ ^other isFraction or: [ other isInteger ] ]
  isFraction [ ^true ]
  isRational [ ^true ]
  sign [ ^numerator sign ]
  negative [ ^numerator < 0 ]
  truncated [ ^numerator quo: denominator ]
  floor [ ^numerator // denominator ]

  generality [ ^300 ]
  coerce: number [ ^Fraction basicNew setNumerator: number asFraction numerator denominator: number asFraction denominator ]
  adaptToNumber: number andCompare: selector [
    number isFloat ifFalse: [ ^super adaptToNumber: number andCompare: selector ].
    ^number isFinite
      ifTrue: [ number asFraction perform: selector with: self ]
      ifFalse: [ number perform: selector with: 0.0 ]
  ]
  asFraction [ ^self ]

  "The nearest Float. Of two that are as near, the even one."
  asFloat [
    | shift top bottom quotient twiceRest |
    (numerator highBitOfMagnitude <= 53 and: [ denominator highBit <= 53 ])
      ifTrue: [ ^numerator asFloat / denominator asFloat ].
    shift := Float precision - 1 - (self binaryExponent max: Float emin).
    top := numerator abs << (shift max: 0).
    bottom := denominator << (shift negated max: 0).
    quotient := top // bottom.
    twiceRest := top - (quotient * bottom) * 2.
    (twiceRest > bottom or: [ twiceRest = bottom and: [ quotient odd ] ]) ifTrue: [
      quotient := quotient + 1 ].
    ^(quotient asFloat timesTwoPower: shift negated) * numerator sign
  ]

  "The floor of the logarithm of the magnitude to base 2."
  binaryExponent [
    | guess |
    guess := numerator highBitOfMagnitude - denominator highBit.
    ^(numerator abs << (guess negated max: 0)) < (denominator << (guess max: 0))
      ifTrue: [ guess - 1 ]
      ifFalse: [ guess ]
  ]

  printOn: aStream base: radix [
    aStream
      nextPutAll: (numerator printString: radix);
      nextPut: $/;
      nextPutAll: (denominator printString: radix)
  ]
  storeOn: aStream [ aStream nextPut: $(; print: self; nextPut: $) ]
]
