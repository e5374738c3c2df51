"Turns a regular expression into RegexStates. Each rule answers a builder: a block that is given the state
 to follow the piece, and answers the state that starts it."
Object subclass: RegexParser [
  | in ignoresCase groupCount |
  RegexParser class >> on: source ignoringCase: aBoolean [
    ^self new setSource: source ignoringCase: aBoolean
  ]
  setSource: source ignoringCase: aBoolean [
    in := source readStream. ignoresCase := aBoolean. groupCount := 0
  ]
  groupCount [ ^groupCount ]

  parse [
    | builder |
    builder := self group.
    in atEnd ifFalse: [ self fail: 'unmatched )' ].
    ^builder value: (RegexState kind: #accept payload: nil next: nil)
  ]
  fail: reason [
    ^RegexSyntaxError signal: ('{1} at {2} in {3}' format: { reason. in position. in contents })
  ]
  nextCharacter [ ^in next ifNil: [ self fail: 'unexpected end' ] ]
  prefer: first to: second [ ^RegexState kind: #fork payload: second next: first ]

  group [
    | slot body |
    slot := (groupCount := groupCount + 1) * 2.
    body := self alternatives.
    ^[ :next |
      RegexState kind: #save payload: slot - 1
        next: (body value: (RegexState kind: #save payload: slot next: next)) ]
  ]
  alternatives [
    | first rest |
    first := self sequence.
    (in peekFor: $|) ifFalse: [ ^first ].
    rest := self alternatives.
    ^[ :next | self prefer: (first value: next) to: (rest value: next) ]
  ]
  sequence [
    | pieces |
    pieces := OrderedCollection new.
    [ in atEnd or: [ '|)' includes: in peek ] ] whileFalse: [ pieces addFirst: self piece ].
    ^[ :next | pieces inject: next into: [ :state :piece | piece value: state ] ]
  ]
  piece [
    | atom bounds |
    atom := self atom.
    (in peekFor: $*) ifTrue: [ ^self repeat: atom from: 0 to: nil ].
    (in peekFor: $+) ifTrue: [ ^self repeat: atom from: 1 to: nil ].
    (in peekFor: $?) ifTrue: [ ^self repeat: atom from: 0 to: 1 ].
    (in peekFor: ${) ifFalse: [ ^atom ].
    bounds := ((in upTo: $}) splitOn: $,) collect: [ :each | each asInteger ].
    ^self repeat: atom from: (bounds first ifNil: [ 0 ]) to: bounds last
  ]
  repeat: atom from: least to: most [
    | choose |
    choose := (in peekFor: $?)
      ifTrue: [ [ :more :done | self prefer: done to: more ] ]
      ifFalse: [ [ :more :done | self prefer: more to: done ] ].
    ^[ :next | | state fork |
      state := most ifNil: [ RegexState new ] ifNotNil: [ next ].
      most
        ifNil: [
          fork := choose value: (atom value: state) value: next.
          state setKind: #fork payload: fork payload next: fork next ]
        ifNotNil: [ most - least timesRepeat: [ state := choose value: (atom value: state) value: next ] ].
      least timesRepeat: [ state := atom value: state ].
      state ]
  ]
  atom [
    | character |
    character := in next.
    character == $( ifTrue: [ ^self parenthesis ].
    character == $[ ifTrue: [ ^self read: self set ].
    character == $. ifTrue: [ ^self read: [ :each | true ] ].
    character == $^ ifTrue: [
      ^self check: [ :text :place | place = 1 or: [ (text at: place - 1) isLineBreak ] ] ].
    character == $$ ifTrue: [
      ^self check: [ :text :place | place > text size or: [ (text at: place) isLineBreak ] ] ].
    ('*+?' includes: character) ifTrue: [ ^self fail: 'nothing to repeat' ].
    character == $\ ifFalse: [ ^self read: (self testFrom: character to: character) ].
    ('bB<>' includes: in peek) ifTrue: [ ^self boundary: in next ].
    ^self read: (self asTest: self escape)
  ]
  parenthesis [
    | body |
    body := (in peekFor: $?)
      ifTrue: [
        (in peekFor: $:) ifTrue: [ self alternatives ] ifFalse: [ self fail: 'unsupported kind of group' ] ]
      ifFalse: [ self group ].
    (in peekFor: $)) ifFalse: [ self fail: 'missing )' ].
    ^body
  ]
  read: test [ ^[ :next | RegexState kind: #read payload: test next: next ] ]
  check: test [ ^[ :next | RegexState kind: #check payload: test next: next ] ]
  boundary: code [
    | isWord |
    isWord := self classFor: $w.
    ^self check: [ :text :place | | before after |
      before := place > 1 and: [ isWord value: (text at: place - 1) ].
      after := place <= text size and: [ isWord value: (text at: place) ].
      { before ~= after. before = after. after & before not. before & after not } at: ('bB<>' indexOf: code) ]
  ]

  "Tests of a character"
  set [
    | negated tests |
    negated := in peekFor: $^.
    tests := OrderedCollection new.
    [ tests add: self setMember. in peekFor: $] ] whileFalse.
    ^[ :each | (tests anySatisfy: [ :test | test value: each ]) ~= negated ]
  ]
  setMember [
    | low |
    low := self setElement.
    (low isCharacter and: [ in peekFor: $- ]) ifFalse: [ ^self asTest: low ].
    in peek == $] ifTrue: [ in back. ^self asTest: low ].
    ^self testFrom: low to: self setElement
  ]
  setElement [
    | character index |
    character := self nextCharacter.
    character == $\ ifTrue: [ ^self escape ].
    (character == $[ and: [ in peekFor: $: ]) ifFalse: [ ^character ].
    index := #(alpha digit alnum space upper lower punct cntrl xdigit)
      indexOf: (in upToAll: ':]') ifAbsent: [ self fail: 'unknown class of characters' ].
    ^#(isLetter isDigit isAlphaNumeric isSeparator isUppercase isLowercase isPunctuation isControl)
      at: index ifAbsent: [ [ :each | each isDigit: 16 ] ]
  ]
  escape [
    "A Character, or a test."
    | code test |
    code := self nextCharacter.
    ('tnfr' includes: code) ifTrue: [ ^Character value: (#(9 10 12 13) at: ('tnfr' indexOf: code)) ].
    test := (self classFor: code asLowercase) ifNil: [
      ^code isAlphaNumeric ifTrue: [ self fail: 'unsupported escape' ] ifFalse: [ code ] ].
    ^code isLowercase ifTrue: [ test ] ifFalse: [ [ :each | (test value: each) not ] ]
  ]
  classFor: code [
    code == $d ifTrue: [ ^#isDigit ].
    code == $s ifTrue: [ ^#isSeparator ].
    ^code == $w ifTrue: [ [ :each | each isAlphaNumeric or: [ each == $_ ] ] ]
  ]
  asTest: element [ ^element isCharacter ifTrue: [ self testFrom: element to: element ] ifFalse: [ element ] ]
  testFrom: low to: high [
    (high isCharacter and: [ low <= high ]) ifFalse: [ ^self fail: 'wrong range' ].
    ignoresCase ifFalse: [ ^[ :each | each between: low and: high ] ].
    ^[ :each | (each asLowercase between: low and: high) or: [ each asUppercase between: low and: high ] ]
  ]
]
