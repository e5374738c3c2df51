"Reads a number in the syntax of literals from a stream, which it leaves just after the number."
Object subclass: NumberParser [
  | source failBlock |

  NumberParser class >> on: stringOrStream [ ^self new on: stringOrStream ]
  NumberParser class >> parse: text [ ^(self on: text) nextNumber ]
  NumberParser class >> parse: text onError: aBlock [
    ^(self on: text) failBlock: [ ^aBlock value ]; nextNumber
  ]
  NumberParser class >> isNumber: text [ ^(self on: text) failBlock: [ ^false ]; nextNumber; atEnd ]

  "The first number anywhere in the text."
  NumberParser class >> squeezeNumberOutOfString: text [
    ^self squeezeNumberOutOfString: text
      onError: [ Error signal: 'there is no number in ' , text printString ]
  ]
  NumberParser class >> squeezeNumberOutOfString: text onError: aBlock [
    | start |
    start := text findFirst: [ :each | each between: $0 and: $9 ].
    start = 0 ifTrue: [ ^aBlock value ].
    (start > 1 and: [ (text at: start - 1) = $- ]) ifTrue: [ start := start - 1 ].
    ^self parse: (text copyFrom: start to: text size)
  ]

  NumberParser class >> valueOf: digits base: radix [ <primitive: 'Exact>>fromDigits:radix:'> ]
  NumberParser class >> floatFrom: text [ <primitive: 'Float>>fromText:'> ]

  on: stringOrStream [
    source := stringOrStream isString ifTrue: [ ReadStream on: stringOrStream ] ifFalse: [ stringOrStream ]
  ]
  failBlock: aBlock [ failBlock := aBlock ]
  atEnd [ ^source atEnd ]
  nextNumber [ ^self nextNumberBase: 10 ]
  nextInteger [ ^self nextIntegerBase: 10 ]

  nextIntegerBase: radix [
    | sign digits |
    source skipSeparators.
    sign := self nextSign.
    digits := self nextDigitsBase: radix.
    ^digits isEmpty
      ifTrue: [ self expectedDigit ]
      ifFalse: [ sign * (NumberParser valueOf: digits base: radix) ]
  ]

  nextNumberBase: defaultRadix [
    | sign radix digits |
    source skipSeparators.
    sign := self nextSign.
    radix := defaultRadix.
    digits := self nextDigitsBase: radix.
    digits isEmpty ifTrue: [ ^self expectedDigit ].
    (source peek == $r and: [ (NumberParser valueOf: digits base: radix) between: 2 and: 36 ]) ifTrue: [
      | stated |
      stated := NumberParser valueOf: digits base: radix.
      (self after: 'r' readSignedDigitsBase: stated) ifNotNil: [ :signed |
        radix := stated.
        sign := sign * signed key.
        digits := signed value ] ].
    ^(self nextMagnitudeAfter: digits base: radix) * sign
  ]

  nextMagnitudeAfter: wholeDigits base: radix [
    | decimals exponent exact |
    decimals := ''.
    source peek == $. ifTrue: [
      source next.
      decimals := self nextDigitsBase: radix.
      decimals isEmpty ifTrue: [ source skip: -1 ] ].
    exponent := (self after: 'edqE' readSignedDigitsBase: 10)
      ifNil: [ 0 ]
      ifNotNil: [ :signed | signed key * (NumberParser valueOf: signed value base: 10) ].
    (decimals notEmpty and: [ radix = 10 and: [ source peek ~~ $s ] ]) ifTrue: [
      ^NumberParser floatFrom: wholeDigits , '.' , decimals , 'e' , exponent printString ].
    exact := (NumberParser valueOf: wholeDigits , decimals base: radix)
      * (radix raisedTo: exponent - decimals size).
    (self nextScaleOr: decimals size) ifNotNil: [ :scale | ^ScaledDecimal newFromNumber: exact scale: scale ].
    ^decimals isEmpty ifTrue: [ exact ] ifFalse: [ exact asFloat ]
  ]

  "Nil if there is no s, or if it starts a word."
  nextScaleOr: default [
    | digits |
    (source peekFor: $s) ifFalse: [ ^nil ].
    digits := self nextDigitsBase: 10.
    digits isEmpty ifFalse: [ ^NumberParser valueOf: digits base: 10 ].
    (source atEnd or: [ source peek isLetter not ]) ifTrue: [ ^default ].
    source skip: -1.
    ^nil
  ]

  "Answers sign -> digits. Unless one of the letters and then digits come next, it reads nothing
   and answers nil."
  after: letters readSignedDigitsBase: radix [
    | start sign digits |
    (source atEnd or: [ (letters includes: source peek) not ]) ifTrue: [ ^nil ].
    start := source position.
    source next.
    sign := self nextSign.
    digits := self nextDigitsBase: radix.
    digits isEmpty ifFalse: [ ^sign -> digits ].
    source position: start.
    ^nil
  ]

  nextSign [ (source peekFor: $-) ifTrue: [ ^-1 ]. source peekFor: $+. ^1 ]

  nextDigitsBase: radix [
    | digits |
    digits := WriteStream on: (String new: 20).
    [ source atEnd not and: [ self is: source peek digitBase: radix ] ] whileTrue: [
      digits nextPut: source next asUppercase ].
    ^digits contents
  ]

  is: character digitBase: radix [
    | code |
    code := character value.
    code <= 57 ifTrue: [ ^code >= 48 and: [ code - 48 < radix ] ].
    code >= 97 ifTrue: [ code := code - 32 ].
    ^code >= 65 and: [ code - 55 < radix ]
  ]

  expectedDigit [
    failBlock ifNotNil: [ ^failBlock value ].
    ^Error signal: 'reading a number: expected a digit, but found '
      , (source atEnd ifTrue: [ 'the end' ] ifFalse: [ source peek printString ])
  ]
]
