"A name for a fixed offset from UTC."
Object subclass: TimeZone [
  | offset name abbreviation |
  TimeZone class >> offset: aDuration name: longName abbreviation: shortName [
    ^self new setOffset: aDuration name: longName abbreviation: shortName
  ]
  TimeZone class >> offset: aDuration [
    | moment |
    moment := DateAndTime unixEpoch offset: aDuration.
    ^self offset: aDuration name: moment timeZoneName abbreviation: moment timeZoneAbbreviation
  ]
  TimeZone class >> default [ ^self offset: Duration zero ]
  TimeZone class >> local [ ^self default ]
  TimeZone class >> abbreviated: shortName [ ^self timeZones detect: [ :each | each abbreviation = shortName ] ]
  TimeZone class >> timeZones [
    ^#((0 'Coordinated Universal Time' 'UTC') (0 'Greenwich Mean Time' 'GMT') (1 'British Summer Time' 'BST')
      (1 'Central European Time' 'CET') (2 'Central European Summer Time' 'CEST') (-5 'Eastern Standard Time' 'EST')
      (-4 'Eastern Daylight Time' 'EDT') (-8 'Pacific Standard Time' 'PST') (-7 'Pacific Daylight Time' 'PDT'))
        collect: [ :each | self offset: each first hours name: each second abbreviation: each third ]
  ]
  setOffset: aDuration name: longName abbreviation: shortName [ offset := aDuration. name := longName. abbreviation := shortName ]
  offset [ ^offset ]
  name [ ^name ]
  abbreviation [ ^abbreviation ]
  printOn: out [ out << 'a TimeZone(' << abbreviation << $) ]
]
