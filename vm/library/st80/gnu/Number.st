Number extend [
  withSignOf: number [ ^number copySignTo: self ]
  positiveDifference: number [ ^self - number max: self zero ]
  zeroDivide [ <hidden> ^self divideByZero ]
  arithmeticError: text [ <hidden> ^ArithmeticError signal: text ]
]
