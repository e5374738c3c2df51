"A variable whose value depends on the process. Each subclass stands for one, and so does each instance."
Object subclass: ProcessSpecificVariable [
  ProcessSpecificVariable class [ | soleInstance | ]
  ProcessSpecificVariable class >> soleInstance [ ^soleInstance ifNil: [ soleInstance := self new ] ]
  ProcessSpecificVariable class >> value [ ^self soleInstance value ]
  ProcessSpecificVariable class >> default [ ^nil ]

  "What it holds where it is nil."
  default [ ^self class default ]
  value [ ^self valueOrNil ifNil: [ self default ] ]
  valueOrNil [ ^Processor activeProcess locals at: self ifAbsent: [ nil ] ]
]
