"The longer ways to write a number."
Object subclass: NumberPrinter [
  "The fewest digits that read back as the same Float."
  NumberPrinter class >> printFloat: float base: radix [
    | text mark |
    float isNaN ifTrue: [ ^'Float nan' ].
    float isInfinite ifTrue: [
      ^float > 0 ifTrue: [ 'Float infinity' ] ifFalse: [ 'Float infinity negated' ] ].
    float = 0.0 ifTrue: [ ^float signBit = 0 ifTrue: [ '0.0' ] ifFalse: [ '-0.0' ] ].
    float < 0.0 ifTrue: [ ^'-' , (self printFloat: float negated base: radix) ].
    radix = 10 ifFalse: [ ^self printPositive: float base: radix ].
    text := float shortestDigits.
    mark := text indexOf: $e.
    ^self
      print: ((text copyFrom: 1 to: mark - 1) copyWithout: $.)
      exponent: ((text at: mark + 1) = $-
        ifTrue: [ (NumberParser valueOf: (text copyFrom: mark + 2 to: text size) base: 10) negated ]
        ifFalse: [ NumberParser valueOf: (text copyFrom: mark + 1 to: text size) base: 10 ])
      base: 10
  ]

  NumberPrinter class >> printPositive: float base: radix [
    | exact unit digits text |
    exact := float asFraction.
    unit := float floorLog: radix.
    [ digits := (exact / (radix raisedTo: unit)) rounded.
      (digits * (radix raisedTo: unit)) asFloat = float ] whileFalse: [ unit := unit - 1 ].
    digits = radix ifTrue: [ ^self print: '1' exponent: unit + 1 base: radix ].
    text := digits printString: radix.
    ^self print: text exponent: unit + text size - 1 base: radix
  ]

  "The exponent is that of the first digit. It is not written in a radix that has e among its digits."
  NumberPrinter class >> print: digits exponent: exponent base: radix [
    (radix > 14 or: [ exponent between: -4 and: 15 ]) ifTrue: [
      ^self placePointIn: digits exponent: exponent ].
    ^(self placePointIn: digits exponent: 0) , 'e' , exponent printString
  ]

  NumberPrinter class >> placePointIn: digits exponent: exponent [
    | whole |
    whole := exponent + 1.
    whole <= 0 ifTrue: [ ^'0.' , (String new: whole negated withAll: $0) , digits ].
    whole >= digits size ifTrue: [ ^digits , (String new: whole - digits size withAll: $0) , '.0' ].
    ^(digits copyFrom: 1 to: whole) , '.' , (digits copyFrom: whole + 1 to: digits size)
  ]

  "Rounds the exact value, and a half away from zero."
  NumberPrinter class >> print: number places: places [
    | scaled digits |
    number isFinite ifFalse: [ ^number printString ].
    places <= 0 ifTrue: [ ^number rounded printString ].
    scaled := (number asFraction * (10 raisedTo: places)) rounded.
    digits := scaled abs printStringPadded: places + 1.
    ^(scaled < 0 ifTrue: [ '-' ] ifFalse: [ '' ])
      , (digits allButLast: places) , '.' , (digits last: places)
  ]

  "Zeros go after a minus sign, and any other padding before it."
  NumberPrinter class >> print: integer base: radix width: width pad: pad [
    | text |
    (integer < 0 and: [ pad = $0 ]) ifTrue: [
      ^'-' , (self print: integer negated base: radix width: width - 1 pad: pad) ].
    text := integer printString: radix.
    ^(String new: (width - text size max: 0) withAll: pad) , text
  ]

  NumberPrinter class >> printWithCommas: integer [
    | digits |
    digits := integer abs printString.
    ^String streamContents: [ :stream |
      integer < 0 ifTrue: [ stream nextPut: $- ].
      1 to: digits size do: [ :index |
        stream nextPut: (digits at: index).
        (index < digits size and: [ digits size - index \\ 3 = 0 ]) ifTrue: [ stream nextPut: $, ] ] ]
  ]

  NumberPrinter class >> printInWords: integer [
    | power unit |
    integer < 0 ifTrue: [ ^'negative ' , (self printInWords: integer negated) ].
    integer < 20 ifTrue: [
      ^#('zero' 'one' 'two' 'three' 'four' 'five' 'six' 'seven' 'eight' 'nine' 'ten' 'eleven' 'twelve'
         'thirteen' 'fourteen' 'fifteen' 'sixteen' 'seventeen' 'eighteen' 'nineteen') at: integer + 1 ].
    integer < 100 ifTrue: [
      ^self
        join: (#('twenty' 'thirty' 'forty' 'fifty' 'sixty' 'seventy' 'eighty' 'ninety') at: integer // 10 - 1)
        by: '-' to: integer \\ 10 ].
    power := (integer floorLog: 1000) min: 6.
    unit := (1000 raisedTo: power) max: 100.
    ^self
      join: (self printInWords: integer // unit) , ' '
        , (#('hundred' 'thousand' 'million' 'billion' 'trillion' 'quadrillion' 'quintillion') at: power + 1)
      by: (power = 0 ifTrue: [ ' ' ] ifFalse: [ ', ' ]) to: integer \\ unit
  ]

  NumberPrinter class >> join: words by: separator to: rest [
    ^rest = 0 ifTrue: [ words ] ifFalse: [ words , separator , (self printInWords: rest) ]
  ]

  NumberPrinter class >> printRoman: integer [
    | rest |
    rest := integer abs.
    ^String streamContents: [ :stream |
      integer < 0 ifTrue: [ stream nextPut: $- ].
      #(1000 900 500 400 100 90 50 40 10 9 5 4 1)
        with: #('M' 'CM' 'D' 'CD' 'C' 'XC' 'L' 'XL' 'X' 'IX' 'V' 'IV' 'I')
        do: [ :value :letters |
          rest // value timesRepeat: [ stream nextPutAll: letters ].
          rest := rest \\ value ] ]
  ]
]
