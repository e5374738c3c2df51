"What a search found, under GNU Smalltalk's protocol. Index 0 is the whole match, and 1 the first group."
Object subclass: RegexResults [
  | subject intervals |
  RegexResults class >> of: regex in: text from: start [
    | matcher |
    matcher := regex asRegex.
    matcher run: text from: start anchored: false toEnd: false.
    ^self new setSubject: text intervals: matcher subexpressionRanges
  ]
  RegexResults class >> allOf: regex in: text do: action [
    | matcher |
    matcher := regex asRegex.
    matcher rangesIn: text do: [ :range | action value: (self new setSubject: text intervals: matcher subexpressionRanges) ]
  ]
  setSubject: text intervals: rangesOrNil [ subject := text. intervals := rangesOrNil ]

  subject [ ^subject ]
  matched [ ^intervals notNil ]
  ifMatched: found [ ^self ifMatched: found ifNotMatched: [ nil ] ]
  ifNotMatched: absent [ ^self ifMatched: [ self ] ifNotMatched: absent ]
  ifNotMatched: absent ifMatched: found [ ^self ifMatched: found ifNotMatched: absent ]
  ifMatched: found ifNotMatched: absent [ ^self matched ifTrue: [ found cull: self ] ifFalse: [ absent value ] ]
  size [ ^intervals size - 1 ]
  intervalAt: index [ ^intervals at: index + 1 ]
  at: index [ ^(self intervalAt: index) ifNotNil: [ :range | subject copyFrom: range start to: range stop ] ]
  match [ ^self at: 0 ]
  matchInterval [ ^self intervalAt: 0 ]
  from [ ^self matchInterval start ]
  to [ ^self matchInterval stop ]
  asArray [ ^(1 to: self size) collect: [ :index | self at: index ] ]
]
