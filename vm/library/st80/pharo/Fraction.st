Fraction extend [
  isPowerOfTwo [ ^numerator = 1 and: [ denominator isPowerOfTwo ] ]
]
