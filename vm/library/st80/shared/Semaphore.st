Semaphore extend [
  isSignaled [ ^excessSignals > 0 ]
  signals [ ^excessSignals ]
  isEmpty [ ^waiting isNil or: [ waiting isEmpty ] ]
  consumeAllSignals [ excessSignals := 0 ]
  initSignals [ self consumeAllSignals ]
  signalAll [ Processor atomically: [ [ self isEmpty ] whileFalse: [ self signal ] ] ]
  asString [ ^name ifNil: [ self class nameWithArticle ] ]
  printOn: aStream [ aStream nextPutAll: self asString ]

  "These answer true if the time ran out before a signal came."
  wait: time [
    ^Processor atomically: [
      | process |
      process := Processor activeProcess.
      time asDelay during: [ self acquire not ] whenOver: [ process stopWaiting ] ]
  ]
  waitTimeoutMilliseconds: count [ ^self wait: (Delay forMilliseconds: count) ]
  waitTimeoutMSecs: count [ ^self waitTimeoutMilliseconds: count ]
  waitTimeoutSeconds: count [ ^self wait: (Delay forSeconds: count) ]
]
