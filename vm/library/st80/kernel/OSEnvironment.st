"Reads the environment variables of the program."
Object subclass: OSEnvironment [
  OSEnvironment class >> current [ ^self new ]

  at: name [ ^self at: name ifAbsent: [ KeyNotFound signalFor: name in: self ] ]
  at: name ifAbsent: aBlock [ ^(Smalltalk getenv: name) ifNil: [ aBlock value ] ]
  at: name ifPresent: aBlock [ ^(Smalltalk getenv: name) ifNotNil: aBlock ]
  includesKey: name [ ^(Smalltalk getenv: name) notNil ]
]
