"An object that cannot be used where it was given."
Error subclass: InvalidValue [
  | value |

  InvalidValue class >> signalOn: anObject reason: text [
    ^self new value: anObject; signal: 'invalid value ' , anObject printString , ': ' , text
  ]

  value [ ^value ]
  value: anObject [ value := anObject ]
]
