TestCase subclass: TimeTest [
  testTheCalendar [
    | date |
    date := Date year: 2000 month: 2 day: 29.
    self assert: { date dayOfYear. date dayOfWeekName. date julianDayNumber. date printString }
      equals: #(60 #Tuesday 2451604 '29 February 2000').
    self assert: (date printFormat: #(2 1 3 $- 2 2)) equals: 'Feb-29-00'.
    self assert: (date addMonths: 12) yyyymmdd equals: '2001-02-28'.
    self assert: (date subtractDate: '1900-02-28' asDate) equals: 36525.
    self should: [ Date year: 1900 month: 2 day: 29 ] raise: Error
  ]

  testEveryYearStartsAndEndsInItself [
    #(-401 -1 0 1 1600 1900 1969 1970 2000 2096 2100 9999) do: [ :year |
      | first |
      first := Date year: year day: 1.
      self assert: { first previous year. first year. first previous dayOfMonth }
        equals: { year - 1. year. 31 } ]
  ]

  testReadingDates [
    #('2012-06-08' '20120608' '8 June 2012' 'Jun 8, 2012' '6/8/2012') do: [ :each |
      self assert: each asDate equals: (Date newDay: 8 month: #June year: 2012) ].
    self should: [ '2012-06' asDate ] raise: Error
  ]

  testTimes [
    self assert: '2:30:08 pm' asTime equals: (Time hour: 14 minute: 30 second: 8).
    self assert: '00:05' asTime printString equals: '12:05 am'.
    self assert: ('23:59:59.5' asTime addSeconds: 1) print24 equals: '00:00:00.5'.
    self should: [ '24:00' asTime ] raise: Error
  ]

  testDurations [
    | length |
    length := (1 day + 2 hours + 3.25 seconds) negated.
    self assert: { length days. length hours. length minutes. length seconds } equals: #(-1 -2 0 -3.25).
    self assert: length printString equals: '-1:02:00:03.25'.
    self assert: length printString asDuration equals: length.
    self assert: 0.1 seconds equals: 100 milliSeconds.
    self assert: 1 hour / 20 minutes equals: 3
  ]

  testAnOffsetChangesTheClockAndNotTheInstant [
    | instant |
    instant := '2012-01-01T00:30:00+01:00' asDateAndTime.
    self assert: instant asUTC printString equals: ' 2011-12-31T23:30:00+00:00'.
    self assert: instant asUTC equals: instant.
    self assert: instant asUTC hash equals: instant hash.
    self assert: instant asUnixTime equals: 1325374200.
    self assert: instant translateToUTC - instant equals: 1 hour.
    self assert: (instant offset: -330 minutes) printString asDateAndTime hour equals: 18
  ]
]
