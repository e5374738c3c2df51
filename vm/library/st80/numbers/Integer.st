"A whole number of any size. Bit operations see it in two's complement."
Number subclass: Integer [
  Integer class >> readFrom: source base: radix [ ^(NumberParser on: source) nextIntegerBase: radix ]
  Integer class >> readFrom: source ifFail: aBlock [
    ^(NumberParser on: source) failBlock: [ ^aBlock value ]; nextIntegerBase: 10
  ]
  Integer class >> primesUpTo: limit [ ^Primes upTo: limit ]
  Integer class >> primesUpTo: limit do: aBlock [ (self primesUpTo: limit) do: aBlock ]
  Integer class >> new [ ^self == Integer ifTrue: [ self shouldNotImplement ] ifFalse: [ super new ] ]

  + number [ <primitive: 'Exact>>+'> ^number adaptToInteger: self andSend: #+ ]
  - number [ <primitive: 'Exact>>-'> ^number adaptToInteger: self andSend: #- ]
  * number [ <primitive: 'Exact>>*'> ^number adaptToInteger: self andSend: #* ]
  / number [
    <primitive: 'Exact>>/'>
    number = 0 ifTrue: [ ^self divideByZero ].
    number isInteger ifTrue: [ ^Fraction numerator: self denominator: number ].
    ^number adaptToInteger: self andSend: #/
  ]
  // number [
    <primitive: 'Exact>>//'>
    ^number = 0 ifTrue: [ self divideByZero ] ifFalse: [ super // number ]
  ]
  \\ number [
    <primitive: 'Exact>>\\'>
    ^number = 0 ifTrue: [ self divideByZero ] ifFalse: [ super \\ number ]
  ]
  quo: number [
    <primitive: 'Exact>>quo:'>
    ^number = 0 ifTrue: [ self divideByZero ] ifFalse: [ super quo: number ]
  ]
  rem: number [
    <primitive: 'Exact>>rem:'>
    ^number = 0 ifTrue: [ self divideByZero ] ifFalse: [ super rem: number ]
  ]
  < number [ <primitive: 'Exact>><'> ^number adaptToNumber: self andCompare: #< ]
  > number [ <primitive: 'Exact>>>'> ^number adaptToNumber: self andCompare: #> ]
  <= number [ <primitive: 'Exact>><='> ^number adaptToNumber: self andCompare: #<= ]
  >= number [ <primitive: 'Exact>>>='> ^number adaptToNumber: self andCompare: #>= ]
  = other [ <primitive: 'Exact>>='> ^self equalsOtherKind: other ]
  ~= other [ <primitive: 'Exact>>~='> ^(self equalsOtherKind: other) not ]
  hash [ <primitive: 'Exact>>hash'> ]
  abs [ <primitive: 'Exact>>abs'> ]
  negated [ <primitive: 'Exact>>negated'> ]
  max: number [ <primitive: 'Exact>>max:'> ^super max: number ]
  min: number [ <primitive: 'Exact>>min:'> ^super min: number ]

  bitAnd: integer [ <primitive: 'Exact>>bitAnd:'> ]
  bitOr: integer [ <primitive: 'Exact>>bitOr:'> ]
  bitXor: integer [ <primitive: 'Exact>>bitXor:'> ]
  bitShift: count [ <primitive: 'Exact>>bitShift:'> ]
  << count [ <primitive: 'Exact>><<'> ]
  >> count [ <primitive: 'Exact>>>>'> ]
  & integer [ ^self bitAnd: integer ]
  | integer [ ^self bitOr: integer ]
  bitInvert [ ^-1 - self ]
  bitInvert32 [ ^self bitXor: 16rFFFFFFFF ]
  bitClear: mask [ ^self bitAnd: mask bitInvert ]
  allMask: mask [ ^(self bitAnd: mask) = mask ]
  anyMask: mask [ ^(self bitAnd: mask) ~= 0 ]
  noMask: mask [ ^(self bitAnd: mask) = 0 ]
  bitAt: index [ ^(self bitShift: 1 - (self checkedBitIndex: index)) bitAnd: 1 ]
  bitAt: index put: bit [
    | mask |
    mask := 1 bitShift: (self checkedBitIndex: index) - 1.
    bit = 0 ifTrue: [ ^self bitClear: mask ].
    ^bit = 1 ifTrue: [ self bitOr: mask ] ifFalse: [ InvalidArgument signalOn: bit reason: 'a bit is 0 or 1' ]
  ]
  checkedBitIndex: index [ ^index > 0 ifTrue: [ index ] ifFalse: [ SubscriptOutOfBounds signalFor: index ] ]
  highBitOfMagnitude [ <primitive: 'Exact>>highBit'> ]
  highBit [
    self < 0 ifTrue: [ ^DomainError signal: 'a negative integer has no highest bit' ].
    ^self highBitOfMagnitude
  ]
  lowBit [ ^(self bitAnd: self negated) highBitOfMagnitude ]
  bitCount [ ^(self printString: 2) occurrencesOf: $1 ]
  byteAt: index [ ^(self abs bitShift: 8 - (8 * index)) bitAnd: 255 ]
  digitAt: index [ ^self byteAt: index ]
  digitLength [ ^self highBitOfMagnitude + 7 // 8 max: 1 ]
  decimalDigitAt: index [ ^self abs // (10 raisedTo: index - 1) \\ 10 ]
  bitReverse: width [
    ^(1 to: width) inject: 0 into: [ :reversed :index | reversed * 2 + (self bitAt: index) ]
  ]
  hashMultiply [ ^(self bitAnd: 16rFFFFFFF) * 1664525 bitAnd: 16rFFFFFFF ]

  gcd: integer [ <primitive: 'Exact>>gcd:'> ]
  lcm: integer [
    ^(self = 0 or: [ integer = 0 ]) ifTrue: [ 0 ] ifFalse: [ (self // (self gcd: integer) * integer) abs ]
  ]
  raisedTo: power [ <primitive: 'Exact>>raisedTo:'> ^super raisedTo: power ]
  basicRaisedTo: power [ <primitive: 'Exact>>raisedTo:'> ]
  raisedTo: power modulo: modulus [ ^Powers raise: self to: power modulo: modulus ]
  reciprocalModulo: modulus [ ^Powers inverseOf: self modulo: modulus ]
  sqrtFloor [ <primitive: 'Exact>>sqrtFloor'> ]
  sqrt [ ^Powers squareRootOf: self ]
  ln [ ^Powers lnOfRational: self ]
  log [ ^self asFloat isFinite ifTrue: [ super log ] ifFalse: [ self ln / 10 ln ] ]
  factorial [
    self < 0 ifTrue: [ ^DomainError signal: 'a negative integer has no factorial' ].
    ^1 productUpTo: self
  ]
  take: count [
    (count between: 0 and: self) ifFalse: [ ^0 ].
    count * 2 > self ifTrue: [ ^self take: self - count ].
    ^(self - count + 1 productUpTo: self) // count factorial
  ]
  numberOfCombinationsTaken: count [ ^self take: count ]
  binomial: count [ ^self take: count ]

  "Halving keeps the factors of each long multiplication alike in length."
  productUpTo: last [
    | middle |
    self >= last ifTrue: [ ^self = last ifTrue: [ self ] ifFalse: [ 1 ] ].
    middle := self + last // 2.
    ^(self productUpTo: middle) * (middle + 1 productUpTo: last)
  ]

  isInteger [ ^true ]
  isRational [ ^true ]
  isLiteral [ ^true ]
  even [ ^(self bitAnd: 1) = 0 ]
  odd [ ^(self bitAnd: 1) = 1 ]
  isPowerOfTwo [ ^self > 0 and: [ (self bitAnd: self - 1) = 0 ] ]
  isPrime [ ^Primes includes: self ]
  isProbablyPrime [ ^self isPrime ]
  nextPrime [ ^Primes after: self ]

  generality [ ^100 ]
  coerce: number [ ^number truncated ]
  numerator [ ^self ]
  denominator [ ^1 ]
  truncated [ ^self ]
  floor [ ^self ]
  ceiling [ ^self ]
  rounded [ ^self ]
  asInteger [ ^self ]
  asFraction [ ^self ]
  asFloat [ <primitive: 'Exact>>asFloat'> ]
  asCharacter [ ^Character value: self ]
  asHexDigit [ ^Character digitValue: self ]
  asByteArray [ ^self asByteArrayOfSize: self digitLength ]
  asByteArrayOfSize: size [
    size < self digitLength ifTrue: [ ^InvalidSize signalOn: size reason: 'the integer has more bytes' ].
    ^((size to: 1 by: -1) collect: [ :index | self byteAt: index ]) asByteArray
  ]
  asCharacterDigit [ ^Character digitValue: self ]

  "The ANSI standard gives the answer no places, whatever was asked for."
  asScaledDecimal: scale [ ^super asScaledDecimal: 0 ]

  atRandom [ ^self atRandom: Random shared ]
  atRandom: generator [ ^generator nextInteger: self ]

  printString [ ^self printString: 10 ]
  printString: radix [ <primitive: 'Exact>>printString:'> ]
  printStringRadix: radix [ ^self printString: radix ]
  radix: radix [ ^self printString: radix ]
  printStringHex [ ^self printString: 16 ]
  hex [ ^self storeStringBase: 16 ]
  printOn: aStream base: radix [ aStream nextPutAll: (self printString: radix) ]
  printOn: aStream base: radix showRadix: isShown [
    aStream nextPutAll: (isShown ifTrue: [ self storeStringBase: radix ] ifFalse: [ self printString: radix ])
  ]
  storeOn: aStream base: radix [ self printOn: aStream base: radix showRadix: true ]
  storeStringRadix: radix [ ^self storeStringBase: radix ]
  printRadix: radix [ ^self storeStringBase: radix ]
  storeStringHex [ ^self hex ]
  storeStringBase: radix [
    ^(self < 0 ifTrue: [ '-' ] ifFalse: [ '' ]) , radix printString , 'r' , (self abs printString: radix)
  ]
  printPaddedWith: pad to: width [ ^self printPaddedWith: pad to: width base: 10 ]
  printPaddedWith: pad to: width base: radix [ ^NumberPrinter print: self base: radix width: width pad: pad ]
  printString: radix paddedWith: pad to: width [ ^self printPaddedWith: pad to: width base: radix ]
  printOn: aStream paddedWith: pad to: width [ aStream nextPutAll: (self printPaddedWith: pad to: width) ]
  printString: radix nDigits: width [ ^self printPaddedWith: $0 to: width base: radix ]
  printStringPadded: width [ ^self printPaddedWith: $0 to: width ]
  printStringLength: width [ ^self printStringLength: width padded: false ]
  printStringLength: width padded: hasZeros [ ^self printStringBase: 10 length: width padded: hasZeros ]
  printStringBase: radix length: width padded: hasZeros [
    ^self printPaddedWith: (hasZeros ifTrue: [ $0 ] ifFalse: [ $  ]) to: width base: radix
  ]
  printOn: aStream base: radix length: width padded: hasZeros [
    aStream nextPutAll: (self printStringBase: radix length: width padded: hasZeros)
  ]
  printOn: aStream base: radix nDigits: width [ self printOn: aStream base: radix length: width padded: true ]
  asTwoCharacterString [ ^self printStringPadded: 2 ]
  asStringWithCommas [ ^NumberPrinter printWithCommas: self ]
  asWords [ ^NumberPrinter printInWords: self ]
  printStringRoman [ ^NumberPrinter printRoman: self ]
  numberOfDigits [ ^self numberOfDigitsInBase: 10 ]
  numberOfDigitsInBase: radix [ ^(self abs printString: radix) size ]
]
