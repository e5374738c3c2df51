"Something that falls on a day of the Gregorian calendar, which is taken to have always held.
 A subclass answers dayNumber, the days since 1 January 1970."
Magnitude subclass: CalendarMagnitude [
  CalendarMagnitude class >> monthNames [
    ^#(#January #February #March #April #May #June #July #August #September #October #November #December)
  ]
  CalendarMagnitude class >> dayNames [ ^#(#Sunday #Monday #Tuesday #Wednesday #Thursday #Friday #Saturday) ]
  CalendarMagnitude class >> nameOfMonth: index [ ^self monthNames at: index ]
  CalendarMagnitude class >> nameOfDay: index [ ^self dayNames at: index ]
  CalendarMagnitude class >> indexOfMonth: month [ ^self indexOf: month among: self monthNames ]
  CalendarMagnitude class >> dayOfWeek: name [ ^self indexOf: name among: self dayNames ]

  "Takes an index, a name, or three or more of its first letters."
  CalendarMagnitude class >> indexOf: key among: names [
    | index |
    key isInteger ifTrue: [ ^self check: key upTo: names size ].
    index := names findFirst: [ :each | key size >= 3 and: [ each asLowercase beginsWith: key asLowercase ] ].
    ^index > 0
      ifTrue: [ index ]
      ifFalse: [ InvalidArgument signalOn: key reason: 'it is none of ' , names printString ]
  ]

  CalendarMagnitude class >> check: index upTo: limit [
    (index isInteger and: [ index between: 1 and: limit ]) ifTrue: [ ^index ].
    ^ArgumentOutOfRange signalOn: index mustBeBetween: 1 and: limit
  ]

  CalendarMagnitude class >> isLeapYear: year [
    ^year \\ 4 = 0 and: [ year \\ 100 ~= 0 or: [ year \\ 400 = 0 ] ]
  ]
  CalendarMagnitude class >> daysInYear: year [ ^(self isLeapYear: year) ifTrue: [ 366 ] ifFalse: [ 365 ] ]
  CalendarMagnitude class >> daysInMonth: month forYear: year [
    | index |
    index := self indexOfMonth: month.
    ^(self daysBeforeMonth: index + 1 year: year) - (self daysBeforeMonth: index year: year)
  ]
  CalendarMagnitude class >> daysBeforeMonth: index year: year [
    ^(#(0 31 59 90 120 151 181 212 243 273 304 334 365) at: index)
      + ((index > 2 and: [ self isLeapYear: year ]) ifTrue: [ 1 ] ifFalse: [ 0 ])
  ]
  CalendarMagnitude class >> firstDayOf: year [
    | past |
    past := year - 1.
    ^past * 365 + (past // 4) - (past // 100) + (past // 400) - 719162
  ]

  dayNumber [ ^self subclassResponsibility ]
  julianDayNumber [ ^self dayNumber + 2440588 ]

  "Four centuries have 146097 days, so the estimate is right or one too high."
  year [
    | estimate |
    estimate := self dayNumber + 2 * 400 // 146097 + 1970.
    ^(Date firstDayOf: estimate) > self dayNumber ifTrue: [ estimate - 1 ] ifFalse: [ estimate ]
  ]

  month [
    | day year |
    day := self dayOfYear.
    year := self year.
    12 to: 1 by: -1 do: [ :index | (Date daysBeforeMonth: index year: year) < day ifTrue: [ ^index ] ]
  ]

  monthIndex [ ^self month ]
  monthName [ ^Date nameOfMonth: self month ]
  monthAbbreviation [ ^self monthName copyFrom: 1 to: 3 ]
  dayOfYear [ ^self dayNumber - (Date firstDayOf: self year) + 1 ]
  day [ ^self dayOfYear ]
  dayOfMonth [ ^self dayOfYear - (Date daysBeforeMonth: self month year: self year) ]

  "Sunday is 1."
  dayOfWeek [ ^self dayNumber + 4 \\ 7 + 1 ]
  dayOfWeekName [ ^Date nameOfDay: self dayOfWeek ]
  dayOfWeekAbbreviation [ ^self dayOfWeekName copyFrom: 1 to: 3 ]
  weekday [ ^self dayOfWeekName ]
  dayName [ ^self dayOfWeekName ]
  weekdayIndex [ ^self dayOfWeek ]
  isLeapYear [ ^Date isLeapYear: self year ]
  daysInMonth [ ^Date daysInMonth: self month forYear: self year ]
  daysInYear [ ^Date daysInYear: self year ]
  daysLeftInYear [ ^self daysInYear - self dayOfYear ]
  asDate [ ^Date dayNumber: self dayNumber ]

  yyyymmdd [ ^String streamContents: [ :stream | self printYMDOn: stream ] ]
  printYMDOn: aStream [
    self year < 0 ifTrue: [ aStream nextPut: $- ].
    aStream nextPutAll: (self year abs printStringPadded: 4); nextPut: $-.
    aStream
      nextPutAll: self month asTwoCharacterString;
      nextPut: $-;
      nextPutAll: self dayOfMonth asTwoCharacterString
  ]

  asWeek [ ^Week starting: self ]
  asMonth [ ^Month starting: self ]
  asYear [ ^Year starting: self ]
  dayMonthYearDo: action [ ^action value: self dayOfMonth value: self month value: self year ]
  firstDayOfMonth [ ^self dayOfYear - self dayOfMonth + 1 ]
  isBefore: other [ ^self < other ]
  isAfter: other [ ^self > other ]
  isOnOrBefore: other [ ^self <= other ]
  isOnOrAfter: other [ ^self >= other ]
  to: end [ ^Timespan starting: self ending: end ]
]
