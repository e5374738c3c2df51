BlockClosure extend [
  timeToRun [ ^Duration microSeconds: (Time microsecondsToRun: self) ]
  durationToRun [ ^self timeToRun ]
  millisecondsToRun [ ^Time millisecondsToRun: self ]
  bench [ ^((Time runsOf: self within: 5 seconds) printShowingDecimalPlaces: 3) , ' per second' ]
  microsecondsToRun [ ^Time microsecondsToRun: self ]
]
