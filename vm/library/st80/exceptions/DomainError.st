"A number for which a function is not defined."
ArithmeticError subclass: DomainError [
  | from to |

  DomainError class >> signal: text from: low [ ^self signal: text from: low to: Float infinity ]
  DomainError class >> signal: text from: low to: high [ ^self new from: low; to: high; signal: text ]

  from [ ^from ]
  from: aNumber [ from := aNumber ]
  to [ ^to ]
  to: aNumber [ to := aNumber ]

  DomainError class >> signalFrom: low [ ^self signal: 'the value must be at least ' , low printString from: low ]
  DomainError class >> signalFrom: low to: high [
    ^self signal: ('the value must be between {1} and {2}' format: { low. high }) from: low to: high
  ]
]
