Object extend [
  "A number sends these to an argument that its primitive cannot use."
  adaptToInteger: number andSend: selector [ ^self adaptToNumber: number andSend: selector ]
  adaptToFloat: number andSend: selector [ ^self adaptToNumber: number andSend: selector ]
  adaptToFraction: number andSend: selector [ ^self adaptToNumber: number andSend: selector ]
  adaptToNumber: number andCompare: selector [ ^self adaptToNumber: number andSend: selector ]

  adaptToNumber: number andSend: selector [
    ^MessageNotUnderstood new
      message: (Message selector: #adaptToNumber:andSend: arguments: { number. selector }) receiver: self;
      signal: 'the argument of ' , selector , ' must be a number, not ' , self printString
  ]
]
