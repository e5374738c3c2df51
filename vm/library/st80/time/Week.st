"Seven days from a Sunday."
Timespan subclass: Week [
  Week class >> starting: moment duration: ignored [ ^super starting: (moment asDate next previous: #Sunday) duration: 1 week ]
  Week class >> indexOfDay: name [ ^self dayOfWeek: name ]
  printOn: out [ out << 'a Week starting: ' << start ]
]
