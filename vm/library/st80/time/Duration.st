"A length of time, which may be negative. It is exact; a Float is rounded to nanoseconds."
Magnitude subclass: Duration [
  | seconds |

  Duration class >> seconds: count [
    ^self basicNew
      setSeconds: (count isFloat ifTrue: [ count asFraction round: 9 ] ifFalse: [ count asFraction ])
  ]
  Duration class >> new [ ^self zero ]
  Duration class >> zero [ ^self seconds: 0 ]
  Duration class >> weeks: count [ ^self days: count * 7 ]
  Duration class >> days: count [ ^self seconds: count * 86400 ]
  Duration class >> hours: count [ ^self seconds: count * 3600 ]
  Duration class >> minutes: count [ ^self seconds: count * 60 ]
  Duration class >> milliSeconds: count [ ^self seconds: count / 1000 ]
  Duration class >> milliseconds: count [ ^self milliSeconds: count ]
  Duration class >> microSeconds: count [ ^self seconds: count / 1000000 ]
  Duration class >> nanoSeconds: count [ ^self seconds: count / 1000000000 ]
  Duration class >> fromSeconds: count [ ^self seconds: count ]
  Duration class >> seconds: count nanoSeconds: nanos [ ^(self seconds: count) + (self nanoSeconds: nanos) ]
  Duration class >> days: days seconds: count [ ^(self days: days) + (self seconds: count) ]
  Duration class >> days: days hours: hours minutes: minutes seconds: count [
    ^(self minutes: days * 24 + hours * 60 + minutes) + (self seconds: count)
  ]
  Duration class >> days: days hours: hours minutes: minutes seconds: count nanoSeconds: nanos [
    ^(self days: days hours: hours minutes: minutes seconds: count) + (self nanoSeconds: nanos)
  ]
  Duration class >> readFrom: aStream [ ^(TimeParser on: aStream) nextDuration ]
  Duration class >> fromString: text [ ^self readFrom: text readStream ]

  setSeconds: exact [ seconds := exact ]

  "The parts, which all have the sign of the whole."
  days [ ^seconds quo: 86400 ]
  hours [ ^(seconds quo: 3600) rem: 24 ]
  minutes [ ^(seconds quo: 60) rem: 60 ]
  seconds [ ^seconds rem: 60 ]
  nanoSeconds [ ^(seconds fractionPart * 1000000000) truncated ]

  asSeconds [ ^seconds ]
  totalSeconds [ ^seconds ]
  asDays [ ^seconds / 86400 ]
  asHours [ ^seconds / 3600 ]
  asMinutes [ ^seconds / 60 ]
  asMilliSeconds [ ^(seconds * 1000) truncated ]
  asMilliseconds [ ^self asMilliSeconds ]
  asMicroseconds [ ^(seconds * 1000000) truncated ]
  asNanoSeconds [ ^(seconds * 1000000000) truncated ]
  asDuration [ ^self ]
  asDelay [ ^Delay forSeconds: seconds ]
  wait [ self asDelay wait ]

  + other [ ^Duration seconds: seconds + other asDuration asSeconds ]
  - other [ ^self + other negated ]
  * factor [ ^Duration seconds: seconds * factor ]
  / divisor [
    ^divisor isNumber ifTrue: [ Duration seconds: seconds / divisor ] ifFalse: [ seconds / divisor asSeconds ]
  ]
  // divisor [
    ^divisor isNumber
      ifTrue: [ Duration nanoSeconds: self asNanoSeconds // divisor ]
      ifFalse: [ (self / divisor) floor ]
  ]
  \\ divisor [ ^self - (divisor * (self // divisor)) ]
  adaptToNumber: number andSend: selector [
    ^selector == #* ifTrue: [ self * number ] ifFalse: [ super adaptToNumber: number andSend: selector ]
  ]
  negated [ ^Duration seconds: seconds negated ]
  abs [ ^Duration seconds: seconds abs ]
  roundTo: unit [ ^unit * (self / unit) rounded ]
  truncateTo: unit [ ^unit * (self / unit) truncated ]

  < other [ ^seconds < other asSeconds ]
  = other [ ^(other isKindOf: Duration) and: [ seconds = other asSeconds ] ]
  hash [ ^seconds hash ]
  isZero [ ^seconds = 0 ]
  negative [ ^seconds < 0 ]
  positive [ ^seconds >= 0 ]

  printOn: aStream [
    self negative ifTrue: [ aStream nextPut: $- ].
    aStream print: self days abs; nextPut: $:.
    (Time fromSeconds: seconds abs) print24On: aStream
  ]
  storeOn: aStream [ aStream nextPutAll: '(Duration seconds: '; nextPutAll: seconds storeString; nextPut: $) ]

  Duration class >> years: count [ ^self days: count * 365 ]
  wholeMilliseconds [ ^self nanoSeconds quo: 1000000 ]
  wholeMicroseconds [ ^(self nanoSeconds quo: 1000) rem: 1000 ]
  wholeNanoseconds [ ^self nanoSeconds rem: 1000 ]
  humanReadablePrintString [
    | counts words |
    counts := { self days. self hours. self minutes. self seconds truncated. self wholeMilliseconds. self wholeMicroseconds. self wholeNanoseconds }.
    words := counts
      with: #('day' 'hour' 'minute' 'second' 'millisecond' 'microsecond' 'nanosecond')
      collect: [ :count :unit | count = 0 ifFalse: [ count printString , ' ' , (unit asPluralBasedOn: count abs) ] ].
    ^((words copyWithout: nil) joinUsing: ' ') ifEmpty: [ '0 seconds' ]
  ]
]
