DynamicVariable subclass: Depth [
  default [ ^0 ]
]

ProcessLocalVariable subclass: Nickname [ ]

LoggingTestCase subclass: ProcessTest [
  briefly [ ^Delay forMicroseconds: 100 ]

  testPriorities [
    | done |
    done := Semaphore new.
    [ self note: #low. done signal ] forkAt: Processor userBackgroundPriority.
    [ self note: #high ] forkAt: Processor userInterruptPriority.
    Processor yield.
    self note: #main.
    done wait.
    self assertNoted: #(#high #main #low)
  ]

  testSemaphoreLetsThroughInOrder [
    | gate |
    gate := Semaphore new.
    #(1 2) do: [ :each | [ gate wait. self note: each ] forkAt: 50 ].
    gate signal; signal; signal.
    self assertNoted: #(1 2).
    self assert: gate excessSignals equals: 1
  ]

  testMutexIsReentrantAndReleased [
    | mutex |
    mutex := Mutex new.
    mutex critical: [
      [ mutex critical: [ self note: #other ] ] forkAt: 50.
      mutex critical: [ self note: #again ] ].
    self should: [ mutex critical: [ 1 / 0 ] ] raise: ZeroDivide.
    [ mutex critical: [ self note: #released ] ] forkAt: 50.
    self assertNoted: #(#again #other #released)
  ]

  testSharedQueue [
    | queue |
    queue := SharedQueue new.
    self assert: queue nextOrNil isNil.
    [ queue nextPutAll: #(1 nil 3) ] forkAt: 30.
    3 timesRepeat: [ self note: queue next ].
    queue nextPut: 4.
    self note: queue peek; note: queue nextOrNil; note: queue isEmpty.
    self assertNoted: #(1 nil 3 4 4 true)
  ]

  testDelaysEndSoonestFirst [
    | sleepers |
    sleepers := (1 to: 12) collect: [ :each |
      [ (Delay forMicroseconds: each * 7 \\ 6 + 1 * 100) wait. self note: each ] forkAt: 50 ].
    #(1 6 11) do: [ :each | (sleepers at: each) terminate ].
    (Delay forDuration: 1 milliSeconds) wait.
    self assertNoted: #(12 7 2 8 3 9 4 10 5)
  ]

  testALoopIsPreempted [
    | isSet turns |
    isSet := false.
    turns := 0.
    [ isSet := true ] fork.
    [ isSet or: [ turns > 100000 ] ] whileFalse: [ turns := turns + 1 ].
    self assert: isSet
  ]

  testSuspendResumeAndTerminate [
    | process |
    process := [
      self note: #before.
      Processor activeProcess suspend.
      [ self note: #after. Semaphore new wait. self note: #never ] ensure: [ self note: #cleaned ] ]
        forkAt: 50 named: 'worker'.
    self note: process printString.
    process resume; terminate.
    self assertNoted: #(#before 'a Process(worker, priority 50, suspended)' #after #cleaned).
    self assert: process isTerminated
  ]

  testEachProcessHasItsOwnHandlers [
    | gate |
    gate := Semaphore new.
    [ [ gate wait. Error signal ] on: Error do: [ self note: #its ] ] forkAt: 50.
    [ gate signal. Error signal ] on: Error do: [ self note: #mine ].
    self assertNoted: #(#its #mine)
  ]

  end: body [ ([ [ body value. self note: #never ] ensure: [ self note: #outermost ] ] forkAt: 50) terminate ]
  stop [ Processor activeProcess suspend ]
  leaveEarly [ [ self stop ] ensure: [ ^self ] ]

  testTerminateFinishesHalfDoneCleanups [
    self end: [ [ ] ensure: [ [ ] ensure: [ self stop. self note: #inner ]. self note: #outer ] ].
    self assertNoted: #(#inner #outer #outermost).
    self end: [ [ ] ensure: [ Semaphore new wait. self note: #woken ] ].
    self assertNoted: #(#woken #outermost).
    self end: [ self leaveEarly ].
    self end: [ [ [ self stop ] ensure: [ 1 / 0 ] ] on: ZeroDivide do: [ self note: #handled ] ].
    self assertNoted: #(#outermost #handled #outermost)
  ]

  testATerminatedProcessWaitsItsTurnAtALock [
    { Mutex new. Monitor new } do: [ :lock |
      lock critical: [
        self end: [ [ ] ensure: [ lock critical: [ self note: #inside ] ] ].
        self note: #holding ].
      self assertNoted: #(#holding #inside #outermost) ]
  ]

  testATerminatedReaderTakesNothing [
    | queue reader |
    queue := SharedQueue new.
    reader := [ self note: queue next ] fork.
    Processor yield.
    queue nextPut: #kept.
    reader terminate.
    self assert: queue next equals: #kept.
    self assertNoted: #()
  ]

  testMonitorConditions [
    | monitor level |
    monitor := Monitor new.
    level := 0.
    #(3 2 1) do: [ :wanted |
      [ monitor critical: [ monitor waitUntil: [ level = wanted ]. self note: wanted. level := level + 1 ] ]
        forkAt: 50 ].
    monitor critical: [ level := 1. monitor signalAll; waitWhile: [ level < 4 ] ].
    self assertNoted: #(1 2 3).
    self assert: [ monitor waitUntil: [ true ] ] fails: 'waitUntil: must be sent from inside the monitor'
  ]

  testAnAtomicObjectIsReleasedByAnError [
    | turnstile |
    turnstile := Turnstile new.
    self should: [ turnstile evaluate: [ 1 / 0 ] ] raise: ZeroDivide.
    turnstile evaluate: [ [ self note: turnstile count ] forkAt: 50. turnstile admit. self note: #leaving ].
    self assertNoted: #(#leaving 1)
  ]

  testTimeoutUnwindsALoopOrAWait [
    self note: ([ 7 ] valueWithin: 1 seconds onTimeout: [ #late ]).
    self note: ([ [ [ ] repeat ] ensure: [ self note: #cleaned ] ]
      valueWithin: self briefly onTimeout: [ #late ]).
    self note: ([ Semaphore new wait ] valueWithin: self briefly onTimeout: [ #late ]).
    self assertNoted: #(7 #cleaned #late #late)
  ]

  testTimeoutsNest [
    self note: ([ [ Semaphore new wait ] valueWithin: 1 seconds onTimeout: [ #inner ] ]
      valueWithin: self briefly onTimeout: [ #outer ]).
    self note: ([ [ Semaphore new wait ] valueWithin: self briefly onTimeout: [ #inner ] ]
      valueWithin: 1 seconds onTimeout: [ #outer ]).
    self note: ([ [ Semaphore new wait ] valueWithin: self briefly onTimeout: [ #inner ]. Semaphore new wait ]
      valueWithin: self briefly onTimeout: [ #outer ]).
    self assertNoted: #(#outer #inner #outer)
  ]

  testTimeoutWaitsForACleanup [
    self note: ([ [ ] ensure: [ self briefly wait; wait. self note: #finished ]. Semaphore new wait ]
      valueWithin: self briefly onTimeout: [ #late ]).
    self assertNoted: #(#finished #late)
  ]

  testSemaphoreTimeout [
    | gate |
    gate := Semaphore new.
    self assert: (gate wait: self briefly).
    [ gate signal ] fork.
    self deny: (gate waitTimeoutSeconds: 1).
    self assert: gate excessSignals equals: 0
  ]

  testSignalException [
    ([ [ Semaphore new wait ] on: Error do: [ :error | self note: error messageText ] ] forkAt: 50)
      signalException: (Error new messageText: 'stop').
    self assertNoted: #('stop')
  ]

  testProcessSpecificVariables [
    Depth value: 1 during: [
      [ Nickname value: #child. self note: Depth value; note: Nickname value ] forkAndWait.
      Depth value: 2 during: [ [ Error signal ] on: Error do: [ self note: Depth value ] ].
      self note: Depth value; note: Nickname value ].
    self note: Depth value.
    self assertNoted: #(0 #child 2 1 nil 0)
  ]
]
