BlockClosure extend [
  newProcessWith: arguments [ ^[ self valueWithArguments: arguments ] newProcess ]
  forkNamed: name [ ^(self newProcess name: name) resume ]
  forkAt: priority named: name [ ^(self newProcess priority: priority; name: name) resume ]
  forkAndWait [
    | done |
    done := Semaphore new.
    [ self ensure: [ done signal ] ] fork.
    done wait
  ]
  valueUnpreemptively [ ^Processor atomically: self ]
  valueWithoutPreemption [ ^Processor atomically: self ]

  "If the time, a Duration or a Delay, runs out, the receiver is unwound and the other block answers."
  valueWithin: time onTimeout: aBlock [ ^time asDelay value: self onTimeoutDo: aBlock ]
  valueNoContextSwitch [ ^self valueUnpreemptively ]
  valueUninterruptably [ ^self valueUnpreemptively ]
]
