Symbol extend [
  asClass [ ^Smalltalk classAt: self ]
  asClassIfAbsent: aBlock [ ^Smalltalk classAt: self ifAbsent: aBlock ]
]
