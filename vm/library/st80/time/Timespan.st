"A stretch of time, from its start up to but not including the start of the next."
CalendarMagnitude subclass: Timespan [
  | start duration |
  Timespan class >> starting: moment duration: aDuration [ ^self basicNew setStart: moment asDateAndTime duration: aDuration ]
  Timespan class >> starting: moment ending: end [ ^self starting: moment duration: end asDateAndTime - moment asDateAndTime ]
  Timespan class >> starting: moment [ ^self starting: moment duration: Duration zero ]
  Timespan class >> current [ ^self starting: DateAndTime now ]
  setStart: moment duration: aDuration [ start := moment. duration := aDuration ]

  start [ ^start ]
  duration [ ^duration ]
  end [ ^duration isZero ifTrue: [ start ] ifFalse: [ start + duration - 1 nanoSecond ] ]
  dayNumber [ ^start dayNumber ]
  asDateAndTime [ ^start ]
  asDuration [ ^duration ]
  next [ ^self class starting: start + duration duration: duration ]
  previous [ ^self class starting: start - duration duration: duration ]
  + aDuration [ ^self class starting: start + aDuration duration: duration ]
  - other [ ^(other isKindOf: CalendarMagnitude) ifTrue: [ start - other ] ifFalse: [ self + other negated ] ]

  includes: moment [
    ^moment asDateAndTime >= start and: [ moment asDateAndTime + moment duration <= (start + duration) and: [ moment asDateAndTime <= self end ] ]
  ]
  intersection: other [
    | first limit |
    first := start max: other start.
    limit := start + duration min: other start + other duration.
    ^first < limit ifTrue: [ Timespan starting: first ending: limit ]
  ]
  union: other [ ^Timespan starting: (start min: other start) ending: (start + duration max: other start + other duration) ]

  every: step do: action [
    | moment |
    step > Duration zero ifFalse: [ ^self error: 'the step must be longer than zero' ].
    moment := start.
    [ moment <= self end ] whileTrue: [ action value: moment. moment := moment + step ]
  ]
  spans: first [
    | each |
    each := first.
    ^Array streamContents: [ :out | [ each start <= self end ] whileTrue: [ each := (out nextPut: each) next ] ]
  ]
  dates [ ^self spans: self asDate ]
  weeks [ ^self spans: self asWeek ]
  months [ ^self spans: self asMonth ]
  years [ ^self spans: self asYear ]
  datesDo: action [ self dates do: action ]
  weeksDo: action [ self weeks do: action ]
  monthsDo: action [ self months do: action ]
  yearsDo: action [ self years do: action ]

  < other [ ^start < other asDateAndTime ]
  = other [ ^self class == other class and: [ start = other start and: [ duration = other duration ] ] ]
  hash [ ^start hash ]
  printOn: out [ super printOn: out. out << $( << start << $D << duration << $) ]
]
