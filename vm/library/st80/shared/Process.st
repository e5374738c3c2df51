Process extend [
  | locals interrupts |

  Process class >> forBlock: aBlock [ ^aBlock newProcess ]

  isActive [ ^self == Processor activeProcess ]
  isActiveProcess [ ^self isActive ]
  isReady [ ^state == #ready ]
  isWaiting [ ^state == #waiting ]
  printOn: aStream [
    aStream nextPutAll: 'a Process('; display: name; nextPutAll: ', priority '; print: priority.
    aStream nextPutAll: ', '; nextPutAll: state; nextPut: $)
  ]
  shallowCopy [ ^self ]

  "The values that its ProcessSpecificVariables have."
  locals [ ^locals ifNil: [ locals := IdentityDictionary new ] ]

  "The process runs the block when it next can, which is never inside an ensure: block or
   Processor atomically:. If it is in a wait or a Delay, that ends early."
  queueInterrupt: aBlock [
    Processor atomically: [
      interrupts := (interrupts ifNil: [ #() ]) copyWith: aBlock.
      self stopWaiting ]
  ]
  signalException: anException [ self queueInterrupt: [ anException signal ] ]

  "The rest is for Processor and Semaphore."
  stopWaiting [
    Processor atomically: [ state == #waiting ifTrue: [ self leaveQueue. Processor schedule: self ] ]
  ]
  hasInterrupts [ ^interrupts notNil ]
  runInterrupts [
    | next |
    "This has the cleanup send resumeExit when it ends, which comes back here."
    Handler cleanup notNil ifTrue: [ ^Handler cleanup: #terminated ].
    Processor enter.
    interrupts ifNotNil: [
      next := interrupts first.
      interrupts := interrupts size > 1 ifTrue: [ interrupts allButFirst ] ].
    "The others run as this one ends, even if it unwinds."
    [ Processor leaveQuietly. next value ] ensure: [ interrupts ifNotNil: [ Handler cleanup: #terminated ] ]
  ]
]
