"A subclass is a variable that each process sets for itself."
ProcessSpecificVariable subclass: ProcessLocalVariable [
  ProcessLocalVariable class >> value: anObject [ ^self soleInstance value: anObject ]

  value: anObject [ ^Processor activeProcess locals at: self put: anObject ]
]
