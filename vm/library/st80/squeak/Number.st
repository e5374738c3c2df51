Number extend [
  clampLow: low high: high [ ^self min: high max: low ]
  cubeRoot [ ^self cbrt ]

  to: stop do: action separatedBy: separator [ (self to: stop) do: action separatedBy: separator ]
  printOn: out fractionDigits: places [ self printOn: out showingDecimalPlaces: places ]
  printStringWithCommas [ ^NumberPrinter printWithCommas: self ]
]
