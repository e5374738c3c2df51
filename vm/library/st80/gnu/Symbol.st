Symbol extend [
  "The name of a global counts, even if the library has yet to load or make it."
  Symbol class >> hasInterned: text ifTrue: aBlock [
    ((self isInterned: text) or: [ Smalltalk willHave: text ]) ifFalse: [ ^false ].
    aBlock value: text asSymbol.
    ^true
  ]
]
