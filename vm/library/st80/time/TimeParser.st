"Reads dates, times and durations from a stream, as ISO 8601 or as they print."
Object subclass: TimeParser [
  | source |

  TimeParser class >> on: aStream [ ^self new on: aStream ]

  on: aStream [ source := aStream isString ifTrue: [ aStream readStream ] ifFalse: [ aStream ] ]

  "2012-06-08, 20120608, 8 June 2012, June 8, 2012 or 6/8/2012."
  nextDate [
    | sign first second third |
    sign := self nextSign.
    first := self nextField.
    (first size = 8 and: [ first first isDigit ]) ifTrue: [
      | packed |
      packed := self valueOf: first.
      ^Date year: packed // 10000 * sign month: packed // 100 \\ 100 day: packed \\ 100 ].
    second := self skipDateSeparators; nextField.
    third := self skipDateSeparators; nextInteger.
    (first size > 2 and: [ first first isDigit ]) ifTrue: [
      ^Date year: sign * (self valueOf: first) month: (self valueOf: second) day: third ].
    second first isLetter ifTrue: [ ^Date year: third month: second day: (self valueOf: first) ].
    ^Date year: third month: (self valueOf: first) day: (self valueOf: second)
  ]

  "14:30:08.25, 14:30 or 2:30 pm."
  nextTime [
    | hour minute second |
    source skipSeparators.
    hour := self nextInteger.
    minute := (source peekFor: $:) ifTrue: [ self nextInteger ] ifFalse: [ 0 ].
    second := (source peekFor: $:) ifTrue: [ self nextSeconds ] ifFalse: [ 0 ].
    self nextMeridian ifNotNil: [ :start | hour := (Date check: hour upTo: 12) \\ 12 + start ].
    ^Time hour: hour minute: minute second: second
  ]

  nextDateAndTime [
    | date time |
    date := self nextDate.
    (source peekFor: $T) ifFalse: [ source skipSeparators ].
    time := (self nextIs: [ :each | each isDigit ]) ifTrue: [ self nextTime ] ifFalse: [ Time midnight ].
    ^DateAndTime date: date time: time offset: self nextOffset
  ]

  "Days, hours, minutes and seconds: -1:02:03:04.5."
  nextDuration [
    | sign parts |
    sign := self nextSign.
    parts := (1 to: 3) collect: [ :each |
      | part |
      part := self nextInteger.
      (source peekFor: $:) ifFalse: [ self expected: 'a colon' ].
      part ].
    ^(Duration days: parts first hours: parts second minutes: parts third seconds: self nextSeconds) * sign
  ]

  "Z, +01, +0130 or +01:30."
  nextOffset [
    | sign digits minutes seconds |
    (source peekFor: $Z) ifTrue: [ ^Duration zero ].
    (self nextIs: [ :each | '+-' includes: each ]) ifFalse: [ ^DateAndTime localOffset ].
    sign := self nextSign.
    digits := self nextDigits.
    minutes := digits size > 2
      ifTrue: [ (self valueOf: digits) // 100 * 60 + ((self valueOf: digits) \\ 100) ]
      ifFalse: [ (self valueOf: digits) * 60 ].
    (source peekFor: $:) ifTrue: [ minutes := minutes + self nextInteger ].
    seconds := (source peekFor: $:) ifTrue: [ self nextSeconds ] ifFalse: [ 0 ].
    ^Duration seconds: minutes * 60 + seconds * sign
  ]

  "The hour at which the half of the day starts, or nil."
  nextMeridian [
    | start word |
    start := source position.
    source skipSeparators.
    word := (self nextWhile: [ :each | each isLetter ]) asLowercase.
    word = 'am' ifTrue: [ ^0 ].
    word = 'pm' ifTrue: [ ^12 ].
    source position: start.
    ^nil
  ]

  nextSeconds [
    | whole decimals |
    whole := self nextInteger.
    (source peekFor: $.) ifFalse: [ ^whole ].
    decimals := self nextDigits.
    ^(self valueOf: decimals) / (10 raisedTo: decimals size) + whole
  ]

  nextSign [ source skipSeparators. ^(NumberParser on: source) nextSign ]
  nextField [
    ^(self nextIs: [ :each | each isLetter ])
      ifTrue: [ self nextWhile: [ :each | each isLetter ] ]
      ifFalse: [ self nextDigits ]
  ]
  nextInteger [ ^self valueOf: self nextDigits ]
  nextDigits [
    ^(self nextWhile: [ :each | each isDigit ])
      ifEmpty: [ self expected: 'a digit' ]
      ifNotEmpty: [ :digits | digits ]
  ]
  skipDateSeparators [ self nextWhile: [ :each | ' ,-/.' includes: each ] ]
  valueOf: field [ ^field first isDigit ifTrue: [ NumberParser valueOf: field base: 10 ] ifFalse: [ field ] ]
  nextIs: test [ ^source atEnd not and: [ test value: source peek ] ]
  nextWhile: test [
    ^String streamContents: [ :stream | [ self nextIs: test ] whileTrue: [ stream nextPut: source next ] ]
  ]

  expected: what [
    ^Error signal: 'reading a date or time: expected ' , what
      , ' after character ' , source position printString
  ]

  "In the pattern, a run of y, m or d stands for that many digits, or a single one for any number. Two digits are a year from 2000."
  nextDateLike: pattern [
    | fields |
    fields := Dictionary new.
    (pattern piecesCutWhere: [ :a :b | a ~= b ]) do: [ :run |
      ('ymd' includes: run first)
        ifTrue: [
          | digits |
          digits := run size = 1 ifTrue: [ self nextDigits ] ifFalse: [ source next: run size ].
          (digits isAllDigits and: [ digits size >= run size ]) ifFalse: [ self expected: 'a digit' ].
          fields at: run first put: digits asNumber + (run = 'yy' ifTrue: [ 2000 ] ifFalse: [ 0 ]) ]
        ifFalse: [ (source nextMatchAll: run) ifFalse: [ self expected: run printString ] ] ].
    ^Date year: (fields at: $y) month: (fields at: $m) day: (fields at: $d)
  ]
]
