"The longer conversions of String, which few programs need to load."
Object subclass: TextConverter [
  TextConverter class >> firstIntegerIn: text [
    | start number |
    start := text detectIndex: [ :each | each isDigit ] ifNone: [ ^nil ].
    number := self integerFrom: ((text copyFrom: start) readStream nextWhile: #isDigit) radix: 10.
    ^(text at: start - 1 ifAbsent: nil) == $- ifTrue: [ number negated ] ifFalse: [ number ]
  ]
  TextConverter class >> integerFrom: digits radix: radix [ <primitive: 'Exact>>fromDigits:radix:'> ]
  TextConverter class >> text: text withLineEndings: ending [
    | joined |
    joined := text lines joinUsing: ending.
    ^(text notEmpty and: [ text last isLineBreak ]) ifTrue: [ joined , ending ] ifFalse: [ joined ]
  ]
  TextConverter class >> wordsOfCamelCase: text [
    ^text allRegexMatches: '[[:upper:]]+[^[:upper:]]*|[^[:upper:]]+'
  ]
  TextConverter class >> readLiteralFrom: in [
    in skipTo: $'.
    ^String streamContents: [ :out |
      [ out nextPutAll: (in upTo: $'). in peekFor: $' ] whileTrue: [ out nextPut: $' ] ]
  ]
  TextConverter class >> escapeForHtml: text [
    ^String streamContents: [ :out |
      text do: [ :each |
        out << (#('&amp;' '&lt;' '&gt;' '&quot;') at: ('&<>"' indexOf: each) ifAbsent: [ each ]) ] ]
  ]
  TextConverter class >> valueOfRoman: text [
    | total previous |
    total := previous := 0.
    (text withoutPrefix: '-') reverseDo: [ :letter | | value |
      value := #(1 5 10 50 100 500 1000) at: ('IVXLCDM' indexOf: letter)
        ifAbsent: [ self error: text printString , ' is not a Roman numeral' ].
      total := value < previous ifTrue: [ total - value ] ifFalse: [ total + value ].
      previous := value ].
    ^(text beginsWith: '-') ifTrue: [ total negated ] ifFalse: [ total ]
  ]

  "Breaks lines between words where it can."
  TextConverter class >> wrap: text at: width [
    width >= 1 ifFalse: [ ^self error: 'a line must have room for a character' ].
    ^(text lines gather: [ :line | self piecesOf: line within: width ]) joinUsing: Character cr
  ]
  TextConverter class >> piecesOf: line within: width [
    | pieces start |
    pieces := OrderedCollection new.
    start := 1.
    [ line size - start >= width ] whileTrue: [
      | gap |
      gap := (line copyFrom: start to: start + width) findLast: #isSeparator.
      pieces add: (line copyFrom: start to: start + (gap = 0 ifTrue: [ width ] ifFalse: [ gap - 1 ]) - 1).
      start := start + (gap = 0 ifTrue: [ width ] ifFalse: [ gap ]) ].
    ^pieces add: (line copyFrom: start); yourself
  ]
]
