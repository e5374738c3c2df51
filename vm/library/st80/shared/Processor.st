Processor extend [
  Processor class >> systemBackgroundPriority [ ^20 ]
  Processor class >> lowIOPriority [ ^60 ]
  Processor class >> highIOPriority [ ^70 ]
  Processor class >> timingPriority [ ^self highestPriority ]
  Processor class >> terminateActive [ self activeProcess terminate ]

  "These two replace those of the shared source, whose processes have no interrupts."
  Processor class >> leave [
    <hidden>
    (shields := shields - 1) = 0 ifTrue: [
      active exitIfDoomed.
      active hasInterrupts ifTrue: [ active runInterrupts ].
      isOverdue ifTrue: [ self preempt ] ]
  ]
  Processor class >> isExitDue [
    ^(active isDoomed or: [ active hasInterrupts ]) and: [ shields = 1 and: [ Handler cleanup isNil ] ]
  ]

  Processor class >> leaveQuietly [ shields := shields - 1 ]
]
