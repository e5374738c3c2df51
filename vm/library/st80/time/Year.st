"A year of the calendar."
Timespan subclass: Year [
  Year class >> starting: moment duration: ignored [ ^super starting: (Date year: moment year day: 1) duration: moment daysInYear days ]
  Year class >> year: number [ ^self starting: (Date year: number day: 1) ]
  previous [ ^self class year: self year - 1 ]
  printOn: out [ out << 'a Year (' << self year << $) ]
]
