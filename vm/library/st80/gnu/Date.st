Date extend [
  shortMonthName [ ^self monthAbbreviation asSymbol ]
  daysLeftInMonth [ ^self daysInMonth - self dayOfMonth ]
  lastDayOfMonth [ ^self addDays: self daysLeftInMonth ]
]
