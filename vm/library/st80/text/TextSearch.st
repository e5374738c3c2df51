"The longer ways to search and split a String, which few programs need to load."
Object subclass: TextSearch [
  "A part is a String or a Character. Answers one more than the size if there is none."
  TextSearch class >> firstOf: parts in: text from: start [
    ^(start to: text size) detect: [ :index | (self widthOf: parts in: text at: index) > 0 ] ifNone: [ text size + 1 ]
  ]
  TextSearch class >> widthOf: parts in: text at: index [
    ^parts detect: [ :each | text holds: each asString at: index ] ifFound: [ :each | each asString size ] ifNone: [ 0 ]
  ]
  TextSearch class >> partsOf: text between: separators [
    | parts start stop |
    parts := OrderedCollection new.
    start := 1.
    [ start <= text size ] whileTrue: [
      stop := self firstOf: separators in: text from: start.
      stop > start ifTrue: [ parts add: (text copyFrom: start to: stop - 1) ].
      start := stop + (self widthOf: separators in: text at: stop) ].
    ^parts
  ]
  TextSearch class >> rangesOf: part in: text [
    | ranges start |
    ranges := OrderedCollection new.
    start := 0.
    [ (start := text findString: part startingAt: start + 1) = 0 ] whileFalse: [ ranges add: (start to: start + part size - 1) ].
    ^ranges asArray
  ]
  TextSearch class >> tokensOf: text between: separators keeping: kept [
    | tokens in |
    tokens := OrderedCollection new.
    in := text readStream.
    [ in atEnd ] whileFalse: [
      (in nextWhile: [ :each | (separators includes: each) not ]) ifNotEmpty: [ :token | tokens add: token ].
      in next ifNotNil: [ :separator | (kept includes: separator) ifTrue: [ tokens add: separator asString ] ] ].
    ^tokens
  ]

  "As in a line of comma-separated values: a field may be empty, and a quote within quotes is written twice."
  TextSearch class >> fieldsOf: text between: separators quotedBy: quotes [
    | fields in out ends marks open |
    fields := OrderedCollection new.
    ends := (separators ifNil: [ '' ]) asString.
    marks := (quotes ifNil: [ '' ]) asString.
    in := text readStream.
    out := String writeStream.
    in do: [ :each |
      (open isNil and: [ ends includes: each ])
        ifTrue: [ fields add: out contents. out resetContents ]
        ifFalse: [
          ((open ifNil: [ marks includes: each ] ifNotNil: [ each == open and: [ (in peekFor: open) not ] ]))
            ifTrue: [ open := open isNil ifTrue: [ each ] ]
            ifFalse: [ out nextPut: each ] ] ].
    out contents ifNotEmpty: [ :last | fields add: last ].
    ^fields
  ]
  TextSearch class >> replaceWord: old with: new in: text [
    | start |
    start := 1.
    ^String streamContents: [ :out |
      (self rangesOf: old in: text) do: [ :range |
        (range first >= start and: [ { range first - 1. range last + 1 } noneSatisfy: [ :index | (text at: index ifAbsent: [ $  ]) tokenish ] ])
          ifTrue: [ out nextPutAll: (text copyFrom: start to: range first - 1); nextPutAll: new. start := range last + 1 ] ].
      out nextPutAll: (text copyFrom: start) ]
  ]

  "The action is given where each line starts, where it ends, and where its line break ends."
  TextSearch class >> linesOf: text do: action [
    | in |
    in := text readStream.
    [ in atEnd ] whileFalse: [
      | before length |
      before := in position.
      length := in nextLine size.
      action value: before + 1 value: before + length value: in position ]
  ]
]
