"Fills the holes in a text with arguments, in any of three notations."
Object subclass: Template [
  | in out arguments |
  Template class >> on: text arguments: arguments [ ^self new setText: text arguments: arguments ]
  setText: text arguments: anObject [
    in := text readStream. out := String writeStream. arguments := anObject
  ]

  expandBraces [
    "Pharo's {1} and {key}. A backslash quotes the next character."
    ^self expand: ${ quote: $\ with: [ out nextPutAll: (self argumentNamed: (in upTo: $})) asString ]
  ]
  expandPercents [
    "GNU Smalltalk's %1, %(key) and %<if true|if false>1."
    ^self expand: $% quote: nil with: [
      (in atEnd or: [ in peekFor: $% ])
        ifTrue: [ out nextPut: $% ]
        ifFalse: [
          (in peekFor: $<)
            ifTrue: [ self choose: (in upTo: $|) or: (in upTo: $>) by: self nextPercentArgument ]
            ifFalse: [ out nextPutAll: self nextPercentArgument displayString ] ] ]
  ]
  expandAngles [
    "<1p> prints, <1s> inserts, <1?if true:if false> chooses, and <n>, <r>, <l> and <t> are white space."
    ^self expand: $< quote: $% with: [ self expandMacro: (in upTo: $>) ]
  ]

  expand: opener quote: quote with: fillHole [
    in do: [ :each |
      each == opener
        ifTrue: [ fillHole value ]
        ifFalse: [
          out nextPut: ((each == quote and: [ in atEnd not ]) ifTrue: [ in next ] ifFalse: [ each ]) ] ].
    ^out contents
  ]
  argumentNamed: name [
    ^(arguments isDictionary and: [ name isAllDigits not or: [ arguments includesKey: name ] ])
      ifTrue: [ arguments at: name ]
      ifFalse: [ arguments at: name asNumber ]
  ]
  nextPercentArgument [
    ^(in peekFor: $() ifTrue: [ self argumentNamed: (in upTo: $)) ] ifFalse: [ arguments at: in next digitValue ]
  ]
  choose: yes or: no by: condition [ out nextPutAll: (condition ifTrue: [ yes ] ifFalse: [ no ]) ]
  expandMacro: macro [
    | code argument kind |
    (#('n' 'r') includes: macro asLowercase) ifTrue: [ ^out cr ].
    (macro sameAs: 'l') ifTrue: [ ^out lf ].
    (macro sameAs: 't') ifTrue: [ ^out tab ].
    code := macro readStream.
    argument := arguments at: ((code nextWhile: [ :each | each isDigit ]) asInteger ifNil: [ 1 ]).
    kind := code next ifNotNil: [ :letter | letter asLowercase ].
    kind == $p ifTrue: [ ^out print: argument ].
    kind == $s ifTrue: [ ^out nextPutAll: argument asString ].
    kind == $? ifTrue: [ ^self choose: (code upTo: $:) or: code upToEnd by: argument ].
    self error: 'unknown macro <' , macro , '>'
  ]
]
