"An instant, and the offset from UTC of the clock that shows it. Local time is UTC, on every machine."
CalendarMagnitude subclass: DateAndTime [
  | unixSeconds offset |

  DateAndTime class >> unixSeconds: exact offset: aDuration [
    ^self basicNew setSeconds: exact offset: aDuration
  ]
  DateAndTime class >> fromUnixTime: count [
    ^self unixSeconds: count seconds asSeconds offset: self localOffset
  ]
  DateAndTime class >> fromSeconds: since1901 [ ^self epoch + since1901 seconds ]
  DateAndTime class >> now [ ^self fromUnixTime: Time unixMicroseconds / 1000000 ]
  DateAndTime class >> current [ ^self now ]
  DateAndTime class >> today [ ^self now midnight ]
  DateAndTime class >> new [ ^self epoch ]
  DateAndTime class >> epoch [ ^self year: 1901 day: 1 ]
  DateAndTime class >> unixEpoch [ ^self fromUnixTime: 0 ]
  DateAndTime class >> localOffset [ ^Duration zero ]
  DateAndTime class >> clockPrecision [ ^Duration microSeconds: 1 ]
  DateAndTime class >> readFrom: aStream [ ^(TimeParser on: aStream) nextDateAndTime ]
  DateAndTime class >> fromString: text [ ^self readFrom: text readStream ]

  DateAndTime class >> date: aDate time: aTime [ ^self date: aDate time: aTime offset: self localOffset ]
  DateAndTime class >> date: aDate time: aTime offset: aDuration [
    ^self unixSeconds: aDate dayNumber * 86400 + (aTime asDuration - aDuration) asSeconds offset: aDuration
  ]
  DateAndTime class >> year: year day: day [ ^self year: year day: day hour: 0 minute: 0 second: 0 ]
  DateAndTime class >> year: year day: day hour: hour minute: minute second: second [
    ^self year: year day: day hour: hour minute: minute second: second offset: self localOffset
  ]
  DateAndTime class >> year: year day: day hour: hour minute: minute second: second offset: aDuration [
    ^self
      date: (Date year: year day: day)
      time: (Time hour: hour minute: minute second: second)
      offset: aDuration
  ]
  DateAndTime class >> year: year month: month day: day [
    ^self year: year month: month day: day hour: 0 minute: 0
  ]
  DateAndTime class >> year: year month: month day: day offset: aDuration [
    ^self year: year month: month day: day hour: 0 minute: 0 second: 0 offset: aDuration
  ]
  DateAndTime class >> year: year month: month day: day hour: hour minute: minute [
    ^self year: year month: month day: day hour: hour minute: minute second: 0
  ]
  DateAndTime class >> year: year month: month day: day hour: hour minute: minute second: second [
    ^self year: year month: month day: day hour: hour minute: minute second: second offset: self localOffset
  ]
  DateAndTime class >> year: year month: month day: day hour: hour minute: minute second: second
      offset: aDuration [
    ^self
      year: year
      month: month
      day: day
      hour: hour
      minute: minute
      second: second
      nanoSecond: 0
      offset: aDuration
  ]
  DateAndTime class >> year: year month: month day: day hour: hour minute: minute second: second
      nanoSecond: nanos offset: aDuration [
    ^self
      date: (Date year: year month: month day: day)
      time: (Time hour: hour minute: minute second: second nanoSecond: nanos)
      offset: aDuration
  ]

  setSeconds: exact offset: aDuration [ unixSeconds := exact. offset := aDuration ]
  unixSeconds [ ^unixSeconds ]
  localSeconds [ ^unixSeconds + offset asSeconds ]
  dayNumber [ ^self localSeconds // 86400 ]

  hour [ ^self asTime hour ]
  hour12 [ ^self asTime hour12 ]
  hour24 [ ^self hour ]
  minute [ ^self asTime minute ]
  second [ ^self asTime second ]
  nanoSecond [ ^self asTime nanoSecond ]
  hours [ ^self hour ]
  minutes [ ^self minute ]
  seconds [ ^self second ]
  meridianAbbreviation [ ^self asTime meridianAbbreviation ]
  timeZoneName [
    ^offset isZero ifTrue: [ 'Coordinated Universal Time' ] ifFalse: [ self timeZoneAbbreviation ]
  ]
  timeZoneAbbreviation [
    ^String streamContents: [ :stream |
      stream nextPutAll: 'UTC'. offset isZero ifFalse: [ self printOffsetOn: stream ] ]
  ]

  offset [ ^offset ]

  "The same instant on another clock."
  offset: aDuration [ ^self class unixSeconds: unixSeconds offset: aDuration asDuration ]

  "The same reading of another clock."
  translateTo: aDuration [ ^self class date: self asDate time: self asTime offset: aDuration asDuration ]
  translateToUTC [ ^self translateTo: Duration zero ]
  asUTC [ ^self offset: Duration zero ]
  asLocal [ ^self offset: self class localOffset ]
  asTime [ ^Time fromSeconds: self localSeconds ]
  asDateAndTime [ ^self ]
  asUnixTime [ ^unixSeconds floor ]
  asSeconds [ ^(self - DateAndTime epoch) asSeconds floor ]
  midnight [ ^self - self asTime asDuration ]
  noon [ ^self midnight + 12 hours ]
  truncated [ ^self class unixSeconds: unixSeconds floor offset: offset ]
  rounded [ ^(self + (1 / 2) seconds) truncated ]

  + aDuration [ ^self class unixSeconds: unixSeconds + aDuration asDuration asSeconds offset: offset ]
  - other [
    (other isKindOf: CalendarMagnitude) ifFalse: [ ^self + other asDuration negated ].
    ^Duration seconds: unixSeconds - other asDateAndTime unixSeconds
  ]
  < other [ ^unixSeconds < other asDateAndTime unixSeconds ]
  = other [ ^(other isKindOf: DateAndTime) and: [ unixSeconds = other unixSeconds ] ]
  hash [ ^unixSeconds hash ]

  "ISO 8601. The ANSI standard puts a space where a negative year has its sign."
  printOn: aStream [ self printOn: aStream withLeadingSpace: true ]
  printOn: aStream withLeadingSpace: hasSpace [
    (hasSpace and: [ self year >= 0 ]) ifTrue: [ aStream space ].
    self printYMDOn: aStream.
    aStream nextPut: $T.
    self asTime print24On: aStream.
    self printOffsetOn: aStream
  ]
  displayString [ ^String streamContents: [ :stream | self printOn: stream withLeadingSpace: false ] ]
  printHMSOn: aStream [ self truncated asTime print24On: aStream ]
  printOffsetOn: aStream [
    aStream nextPut: (offset negative ifTrue: [ $- ] ifFalse: [ $+ ]).
    aStream nextPutAll: offset abs asHours floor asTwoCharacterString.
    aStream nextPut: $:; nextPutAll: offset minutes abs asTwoCharacterString.
    offset seconds = 0 ifFalse: [ aStream nextPut: $:; print: offset seconds abs floor ]
  ]
  storeOn: aStream [ aStream print: self displayString; nextPutAll: ' asDateAndTime' ]

  DateAndTime class >> midnight [ ^self today ]
  DateAndTime class >> noon [ ^self now noon ]
  DateAndTime class >> tomorrow [ ^self today + 1 day ]
  DateAndTime class >> yesterday [ ^self today - 1 day ]
  DateAndTime class >> year: year month: month [ ^self year: year month: month day: 1 ]
  DateAndTime class >> year: year month: month day: day hour: hour minute: minute offset: aDuration [
    ^self year: year month: month day: day hour: hour minute: minute second: 0 offset: aDuration
  ]
  DateAndTime class >> julianDayNumber: count [ ^(Date julianDayNumber: count) asDateAndTime ]
  DateAndTime class >> fromSeconds: since1901 offset: aDuration [ ^(self fromSeconds: since1901) offset: aDuration ]
  DateAndTime class >> readTimezoneOffsetFrom: aStream [ ^(TimeParser on: aStream) nextOffset ]
  asDuration [ ^self asTime asDuration ]
  asNanoSeconds [ ^self asDuration asNanoSeconds ]
  secondsSinceMidnight [ ^self asTime asSeconds ]
  duration [ ^Duration zero ]
  to: end by: step do: action [ (self to: end) every: step do: action ]
  DateAndTime class >> localTimeZone [ ^TimeZone local ]
  timeZone [ ^TimeZone offset: offset ]
]
