TestCase subclass: TimespanTest [
  testAMonth [
    | month |
    month := (Date year: 2024 month: 3 day: 31) asMonth previous.
    self assert: { month printString. month dates size. month next index } equals: #('February 2024' 29 3).
    self assert: (month includes: '2024-02-29' asDate).
    self deny: (month includes: '2024-03-01T00:00:00Z' asDateAndTime)
  ]
  testAYearAndAWeek [
    self assert: { 2024 asYear months size. 2024 asYear duration days. 2024 asYear next duration days } equals: #(12 366 365).
    #('2024-03-03' '2024-03-09') do: [ :each | self assert: each asDate asWeek asDate yyyymmdd equals: '2024-03-03' ].
    self assert: ('2024-03-03' asDate previous: #Sunday) yyyymmdd equals: '2024-02-25'
  ]
  testOverlaps [
    | span |
    span := '2024-01-30' asDate to: '2024-02-03' asDate.
    self assert: (span intersection: (Month year: 2024 month: 2)) duration equals: 2 days.
    self assert: (span intersection: 2023 asYear) isNil
  ]
  testPatternsAndWords [
    self assert: (Date readFrom: '3.02.24' pattern: 'd.mm.yy') yyyymmdd equals: '2024-02-03'.
    self should: [ Date readFrom: '3/02/24' pattern: 'd.mm.yy' ] raise: Error.
    self assert: 3661.5 seconds humanReadablePrintString equals: '1 hour 1 minute 1 second 500 milliseconds'.
    self assert: (TimeZone abbreviated: 'EST') offset equals: -5 hours
  ]
]
