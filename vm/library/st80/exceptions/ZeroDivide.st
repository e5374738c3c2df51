"A division by zero."
ArithmeticError subclass: ZeroDivide [
  | dividend |

  ZeroDivide class >> dividend: aNumber [ ^self new dividend: aNumber; yourself ]
  ZeroDivide class >> signalWithDividend: aNumber [ ^(self dividend: aNumber) signal ]

  dividend [ ^dividend ]
  dividend: aNumber [ dividend := aNumber ]
  standardMessageText [ ^'division by zero' ]
]
