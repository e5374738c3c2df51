Export extend [
  "Replaces that of the shared source: here Object answers size, at: and at:put:, which an object
   that has its own may export."
  allows: selector [
    allowed ifNotNil: [ ^allowed includes: selector ].
    (#(#compile: #upgradeFrom:) includes: selector) ifTrue: [ ^false ].
    (Introspection isClass: object) ifTrue: [ ^(Class lookup: selector) isNil ].
    (#(#size #at: #at:put:) includes: selector)
      ifTrue: [ ^((Mirror classOf: object) lookup: selector) ~~ (Object lookup: selector) ].
    ^(Object lookup: selector) isNil
  ]
]
