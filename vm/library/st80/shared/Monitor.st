Monitor extend [
  Monitor class >> new [ ^self basicNew initialize ]

  waitWhile: condition [ self waitUntil: [ condition value not ] ]

  "Leaving the monitor has every condition tested again, so there is nothing for these to do."
  signal [ ^self ]
  signalAll [ ^self ]
]
