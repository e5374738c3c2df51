Object extend [
  "A number sends these to an argument that its primitive cannot use."
  adaptToInteger: number andSend: selector [ ^self adaptToNumber: number andSend: selector ]
  adaptToFloat: number andSend: selector [ ^self adaptToNumber: number andSend: selector ]
  adaptToFraction: number andSend: selector [ ^self adaptToNumber: number andSend: selector ]
  adaptToInteger: number andCompare: selector [ ^self adaptToInteger: number andSend: selector ]
  adaptToFloat: number andCompare: selector [ ^self adaptToFloat: number andSend: selector ]
  adaptToFraction: number andCompare: selector [ ^self adaptToFraction: number andSend: selector ]
  adaptToNumber: number andCompare: selector [
    number isInteger ifTrue: [ ^self adaptToInteger: number andCompare: selector ].
    number isFloat ifTrue: [ ^self adaptToFloat: number andCompare: selector ].
    number isFraction ifTrue: [ ^self adaptToFraction: number andCompare: selector ].
    ^self adaptToNumber: number andSend: selector
  ]
  closeTo: other [ ^self closeTo: other precision: Float defaultComparisonPrecision ]
  closeTo: other precision: tolerance [ ^self = other ]

  adaptToNumber: number andSend: selector [
    ^MessageNotUnderstood new
      message: (Message selector: #adaptToNumber:andSend: arguments: { number. selector }) receiver: self;
      signal: 'the argument of ' , selector , ' must be a number, not ' , self printString
  ]
]
