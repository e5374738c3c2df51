WireWriter extend [
  "A Fraction is a value too: q, its numerator, and then its denominator as an integer."
  wordFor: value of: class [
    class == Fraction ifTrue: [
      ^'q' , (self checked: value numerator) printString
        , ' i' , (self checked: value denominator) printString ].
    (class inheritsFrom: Integer) ifTrue: [ self checked: value ].
    ^super wordFor: value of: class
  ]

  checked: anInteger [
    anInteger printString size > WireFormat maxDigits ifTrue: [ MarshalError signal: 'an integer is too long' ].
    ^anInteger
  ]
]
