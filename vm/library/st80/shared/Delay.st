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

  "Answers when the body ends or the time is up. The alarm rings until the body has ended, since
   a cleanup or an inner timeout may cancel the unwinding."
  run: body [
    | process isRunning heard |
    process := Processor activeProcess.
    isRunning := true.
    heard := Semaphore new.
    self during: [ body ensure: [ isRunning := false ] ] whenOver: [
      [ process queueInterrupt: [ heard signal. isRunning ifTrue: [ ^self ] ].
        heard wait.
        (Delay forMilliseconds: 1) wait ] repeat ]
  ]
]
