"An exact number that prints with a fixed number of decimal places, its scale. 1.50s2 is a literal."
Number subclass: ScaledDecimal [
  | fraction scale |

  ScaledDecimal class >> newFromNumber: number scale: places [
    (places isInteger and: [ places >= 0 ]) ifFalse: [
      ^InvalidArgument signalOn: places reason: 'a scale is an integer that is not negative' ].
    ^self basicNew setFraction: number asFraction scale: places
  ]

  setFraction: exact scale: places [ fraction := exact. scale := places ]
  scale [ ^scale ]
  numerator [ ^fraction numerator ]
  denominator [ ^fraction denominator ]

  + number [ ^self apply: #+ with: number ]
  - number [ ^self apply: #- with: number ]
  * number [ ^self apply: #* with: number ]
  / number [ ^number = 0 ifTrue: [ self divideByZero ] ifFalse: [ self apply: #/ with: number ] ]
  \\ number [ ^self apply: #\\ with: number ]
  rem: number [ ^self apply: #rem: with: number ]

  apply: selector with: number [
    number isInteger ifTrue: [ ^self coerce: (fraction perform: selector with: number) ].
    (number isKindOf: ScaledDecimal) ifFalse: [ ^number adaptToNumber: self andSend: selector ].
    ^ScaledDecimal
      newFromNumber: (fraction perform: selector with: number asFraction)
      scale: (scale max: number scale)
  ]

  < number [ ^fraction < number ]
  > number [ ^fraction > number ]
  <= number [ ^fraction <= number ]
  >= number [ ^fraction >= number ]
  = other [ ^fraction = other ]
  hash [ ^fraction hash ]

  negated [ ^self coerce: fraction negated ]
  sqrt [ | root | root := fraction sqrt. ^root isFloat ifTrue: [ root ] ifFalse: [ self coerce: root ] ]
  ln [ ^fraction ln ]
  log [ ^fraction log ]
  truncated [ ^fraction truncated ]
  round: places [ ^self coerce: (fraction round: places) ]
  integerPart [ ^self coerce: fraction truncated ]

  isRational [ ^true ]
  isScaledDecimal [ ^true ]
  isLiteral [ ^(fraction * (10 raisedTo: scale)) isInteger ]
  generality [ ^200 ]
  coerce: number [ ^ScaledDecimal newFromNumber: number scale: scale ]
  adaptToNumber: number andCompare: selector [ ^number perform: selector with: fraction ]
  asFraction [ ^fraction ]
  asFloat [ ^fraction asFloat ]
  asScaledDecimal [ ^self ]

  printOn: aStream [ self printOn: aStream showingDecimalPlaces: scale. aStream nextPut: $s; print: scale ]
  printOn: aStream base: radix [
    radix = 10 ifTrue: [ self printOn: aStream ] ifFalse: [ fraction printOn: aStream base: radix ]
  ]
  storeOn: aStream [
    self isLiteral ifTrue: [ ^self printOn: aStream ].
    aStream
      nextPut: $(;
      nextPutAll: fraction storeString;
      nextPutAll: ' asScaledDecimal: ';
      print: scale;
      nextPut: $)
  ]
]
