Delay extend [
  Delay class >> forDuration: aDuration [ ^self new microseconds: aDuration asMicroseconds ]
  Delay class >> forMicroseconds: count [ ^self new microseconds: count ]

  asDelay [ ^self ]
  milliseconds [ ^microseconds // 1000 ]
  delayDuration [ ^self milliseconds ]
  printOn: aStream [ aStream nextPutAll: 'a Delay('; print: self milliseconds; nextPutAll: ' msecs)' ]

  "Runs the body. If this delay passes first, the action runs in another process, ahead of all others."
  during: body whenOver: action [
    | alarm |
    alarm := [ self wait. action value ] newProcess name: 'a timeout'; priority: Processor highestPriority.
    ^[ alarm resume. body value ] ensure: [ alarm terminate ]
  ]

  value: body onTimeoutDo: aBlock [
    self run: [ ^body value ].
    ^aBlock value
  ]

  "Answers when the body ends or the time is up."
  run: body [
    | process isRunning |
    process := Processor activeProcess.
    isRunning := true.
    self
      during: [ body ensure: [ isRunning := false ] ]
      whenOver: [ process queueInterrupt: [ isRunning ifTrue: [ ^self ] ] ]
  ]
]
