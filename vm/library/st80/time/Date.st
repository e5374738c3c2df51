"A day."
CalendarMagnitude subclass: Date [
  | dayNumber |

  Date class >> dayNumber: count [ ^self basicNew setDayNumber: count ]
  Date class >> julianDayNumber: count [ ^self dayNumber: count - 2440588 ]
  Date class >> fromDays: since1901 [ ^self dayNumber: (self firstDayOf: 1901) + since1901 ]
  Date class >> fromSeconds: since1901 [ ^self fromDays: since1901 // 86400 ]
  Date class >> new [ ^self fromDays: 0 ]
  Date class >> today [ ^DateAndTime now asDate ]
  Date class >> current [ ^self today ]
  Date class >> tomorrow [ ^self today next ]
  Date class >> yesterday [ ^self today previous ]
  Date class >> dateAndTimeNow [ ^Time dateAndTimeNow ]
  Date class >> year: year day: day [
    ^self dayNumber: (self firstDayOf: year) + (self check: day upTo: (self daysInYear: year)) - 1
  ]
  Date class >> year: year month: month day: day [
    self check: day upTo: (self daysInMonth: month forYear: year).
    ^self year: year day: (self daysBeforeMonth: (self indexOfMonth: month) year: year) + day
  ]
  Date class >> newDay: day year: year [ ^self year: year day: day ]
  Date class >> newDay: day month: month year: year [ ^self year: year month: month day: day ]
  Date class >> newDay: day monthIndex: month year: year [ ^self year: year month: month day: day ]
  Date class >> readFrom: aStream [ ^(TimeParser on: aStream) nextDate ]
  Date class >> fromString: text [ ^self readFrom: text readStream ]

  setDayNumber: count [ dayNumber := count ]
  dayNumber [ ^dayNumber ]

  addDays: count [ ^Date dayNumber: dayNumber + count ]
  subtractDays: count [ ^self addDays: count negated ]
  subtractDate: other [ ^dayNumber - other dayNumber ]
  next [ ^self addDays: 1 ]
  previous [ ^self addDays: -1 ]
  + aDuration [ ^(self asDateAndTime + aDuration) asDate ]
  - other [
    | difference |
    difference := self asDateAndTime - other.
    ^(difference isKindOf: Duration) ifTrue: [ difference ] ifFalse: [ difference asDate ]
  ]

  "A day that the new month lacks becomes its last."
  addMonths: count [
    | months first |
    months := self year * 12 + self month - 1 + count.
    first := Date year: months // 12 month: months \\ 12 + 1 day: 1.
    ^first addDays: (self dayOfMonth min: first daysInMonth) - 1
  ]
  addYears: count [ ^self addMonths: count * 12 ]

  < other [ ^dayNumber < other dayNumber ]
  = other [ ^(other isKindOf: Date) and: [ dayNumber = other dayNumber ] ]
  hash [ ^dayNumber hash ]

  asDateAndTime [ ^DateAndTime date: self time: Time midnight ]
  start [ ^self asDateAndTime ]
  asUnixTime [ ^self asDateAndTime asUnixTime ]
  offset [ ^DateAndTime localOffset ]
  translateToUTC [ ^self ]
  asSeconds [ ^self asDateAndTime asSeconds ]

  printOn: aStream [ self printOn: aStream format: #(1 2 3 $  3 1) ]
  storeOn: aStream [ aStream print: self yyyymmdd; nextPutAll: ' asDate' ]
  mmddyyyy [ ^self printFormat: #(2 1 3 $/ 1 1) ]
  ddmmyyyy [ ^self printFormat: #(1 2 3 $. 1 1 2) ]
  printFormat: format [ ^String streamContents: [ :stream | self printOn: stream format: format ] ]

  "The format gives the order of the day (1), the month (2) and the year (3); a separator, or 0 for none;
   the month as a number (1), three letters (2) or a name (3); the year whole (1) or in two digits (2);
   and perhaps 2, to give the day and the month two digits."
  printOn: aStream format: format [
    | width fields |
    width := format at: 7 ifAbsent: [ 1 ].
    fields := {
      self dayOfMonth printStringPadded: width.
      { self month printStringPadded: width. self monthAbbreviation. self monthName } at: (format at: 5).
      { self year printString. (self year \\ 100) asTwoCharacterString } at: (format at: 6) }.
    (format first: 3)
      do: [ :each | aStream nextPutAll: (fields at: each) ]
      separatedBy: [ (format at: 4) = 0 ifFalse: [ aStream nextPut: (format at: 4) ] ]
  ]

  Date class >> starting: moment [ ^moment asDate ]
  Date class >> readFrom: source pattern: pattern [ ^(TimeParser on: source) nextDateLike: pattern ]
  onNextMonth [ ^self addMonths: 1 ]
  onPreviousMonth [ ^self addMonths: -1 ]
  "The latest earlier day of that name."
  previous: dayName [ ^self subtractDays: self dayOfWeek - (Date dayOfWeek: dayName) - 1 \\ 7 + 1 ]
  duration [ ^1 day ]
  end [ ^self next start - 1 nanoSecond ]
  equals: other [ ^self = other ]

  "A Date has no time zone."
  translateTo: offset [ ^self ]
]
