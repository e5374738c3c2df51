"A subclass is a variable that has a value while a block runs, in the process that runs it."
ProcessSpecificVariable subclass: DynamicVariable [
  DynamicVariable class >> value: anObject during: aBlock [ ^self soleInstance value: anObject during: aBlock ]
  DynamicVariable class >> use: anObject during: aBlock [ ^self value: anObject during: aBlock ]

  value: anObject during: aBlock [
    | locals old |
    locals := Processor activeProcess locals.
    old := locals at: self ifAbsent: [ nil ].
    ^[ locals at: self put: anObject. aBlock value ] ensure: [ locals at: self put: old ]
  ]
]
