"A month of some year."
Timespan subclass: Month [
  Month class >> starting: moment duration: ignored [
    ^super starting: (moment asDate subtractDays: moment dayOfMonth - 1) duration: moment daysInMonth days
  ]
  Month class >> year: year month: indexOrName [ ^self starting: (Date year: year month: indexOrName day: 1) ]
  Month class >> month: indexOrName year: year [ ^self year: year month: indexOrName ]
  Month class >> month: indexOrName [ ^self year: Date today year month: indexOrName ]
  index [ ^self month ]
  name [ ^self monthName ]
  previous [ ^self class starting: start - 1 day ]
  printOn: out [ out << self name << $  << self year ]
]
