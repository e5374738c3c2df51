"A time of day. The class also reads the clocks."
Magnitude subclass: Time [
  | seconds |

  Time class >> fromSeconds: count [ ^self basicNew setSeconds: (Duration seconds: count) asSeconds \\ 86400 ]
  Time class >> new [ ^self midnight ]
  Time class >> midnight [ ^self fromSeconds: 0 ]
  Time class >> noon [ ^self fromSeconds: 43200 ]
  Time class >> now [ ^DateAndTime now asTime ]
  Time class >> current [ ^self now ]
  Time class >> hour: hour minute: minute [ ^self hour: hour minute: minute second: 0 ]
  Time class >> hour: hour minute: minute second: second [
    (hour between: 0 and: 23) ifFalse: [ ^ArgumentOutOfRange signalOn: hour mustBeBetween: 0 and: 23 ].
    (minute between: 0 and: 59) ifFalse: [ ^ArgumentOutOfRange signalOn: minute mustBeBetween: 0 and: 59 ].
    (second floor between: 0 and: 59) ifFalse: [
      ^ArgumentOutOfRange signalOn: second mustBeBetween: 0 and: 59 ].
    ^self fromSeconds: hour * 60 + minute * 60 + second
  ]
  Time class >> hour: hour minute: minute second: second nanoSecond: nanos [
    ^self hour: hour minute: minute second: nanos / 1000000000 + second
  ]
  Time class >> hours: hour minutes: minute seconds: second [ ^self hour: hour minute: minute second: second ]
  Time class >> readFrom: aStream [ ^(TimeParser on: aStream) nextTime ]
  Time class >> fromString: text [ ^self readFrom: text readStream ]

  "These clocks count from the start of the program, and never go back."
  Time class >> microsecondClock [ ^Smalltalk ticks ]
  Time class >> nanosecondClock [ ^self microsecondClock * 1000 ]
  Time class >> millisecondClock [ ^self microsecondClock // 1000 ]
  Time class >> millisecondClockValue [ ^self millisecondClock ]
  Time class >> millisecondsSince: start [ ^self millisecondClock - start ]
  Time class >> millisecondsToRun: aBlock [ ^(self microsecondsToRun: aBlock) // 1000 ]
  Time class >> microsecondsToRun: aBlock [
    | start |
    start := self microsecondClock.
    aBlock value.
    ^self microsecondClock - start
  ]

  "Answers how many times a second the block ran."
  Time class >> runsOf: aBlock within: aDuration [
    | count start limit elapsed |
    count := 0.
    limit := aDuration asMicroseconds max: 1.
    start := self microsecondClock.
    [ aBlock value. count := count + 1. (elapsed := self microsecondClock - start) < limit ] whileTrue.
    ^count * 1000000 / elapsed
  ]

  "These count from the start of 1901, in UTC."
  Time class >> primUTCMicrosecondsClock [ ^self unixMicroseconds + 2177452800000000 ]
  Time class >> microsecondClockValue [ ^self primUTCMicrosecondsClock ]
  Time class >> totalSeconds [ ^self primUTCMicrosecondsClock // 1000000 ]
  Time class >> secondClock [ ^self totalSeconds ]
  Time class >> unixMicroseconds [ <primitive: 'Image>>clock'> ]
  Time class >> dateAndTimeNow [ | now | now := DateAndTime now. ^{ now asDate. now asTime } ]

  setSeconds: exact [ seconds := exact ]
  hour [ ^seconds // 3600 ]
  hour24 [ ^self hour ]
  hour12 [ ^self hour - 1 \\ 12 + 1 ]
  minute [ ^seconds // 60 \\ 60 ]
  second [ ^seconds floor \\ 60 ]
  nanoSecond [ ^self asDuration nanoSeconds ]
  hours [ ^self hour ]
  minutes [ ^self minute ]
  seconds [ ^self second ]
  meridianAbbreviation [ ^self hour < 12 ifTrue: [ 'AM' ] ifFalse: [ 'PM' ] ]

  asSeconds [ ^seconds floor ]
  asMilliSeconds [ ^self asDuration asMilliSeconds ]
  asDuration [ ^Duration seconds: seconds ]
  asTime [ ^self ]
  addSeconds: count [ ^Time fromSeconds: seconds + count ]
  addTime: other [ ^self addSeconds: other asDuration asSeconds ]
  subtractTime: other [ ^self addSeconds: other asDuration asSeconds negated ]

  < other [ ^self asDuration < other asDuration ]
  = other [ ^(other isKindOf: Time) and: [ self asDuration = other asDuration ] ]
  hash [ ^seconds hash ]

  printOn: aStream [ self print24: false showSeconds: seconds \\ 60 ~= 0 on: aStream ]
  print24 [ ^String streamContents: [ :stream | self print24On: stream ] ]
  print24On: aStream [ self print24: true on: aStream ]
  print24: has24Hours on: aStream [ self print24: has24Hours showSeconds: true on: aStream ]
  print24: has24Hours showSeconds: hasSeconds on: aStream [
    aStream nextPutAll: (has24Hours
      ifTrue: [ self hour asTwoCharacterString ]
      ifFalse: [ self hour12 printString ]).
    aStream nextPut: $:; nextPutAll: self minute asTwoCharacterString.
    hasSeconds ifTrue: [ self printSecondsOn: aStream ].
    has24Hours ifFalse: [ aStream space; nextPutAll: self meridianAbbreviation asLowercase ]
  ]
  printSecondsOn: aStream [
    | digits |
    aStream nextPut: $:; nextPutAll: self second asTwoCharacterString.
    self nanoSecond = 0 ifTrue: [ ^self ].
    digits := self nanoSecond printStringPadded: 9.
    aStream nextPut: $.; nextPutAll: (digits copyFrom: 1 to: (digits findLast: [ :each | each ~= $0 ]))
  ]
  storeOn: aStream [ aStream nextPutAll: '(Time fromSeconds: '; nextPutAll: seconds storeString; nextPut: $) ]

  Time class >> seconds: count [ ^self fromSeconds: count ]
  Time class >> seconds: count nanoSeconds: nanos [ ^self fromSeconds: nanos / 1000000000 + count ]
  asNanoSeconds [ ^self asDuration asNanoSeconds ]
  asMilliseconds [ ^self asMilliSeconds ]
  asDateAndTime [ ^DateAndTime date: Date today time: self ]
  hhmm24 [ ^self hour asTwoCharacterString , self minute asTwoCharacterString ]
]
