Composite extend [
  "In this dialect every object answers these, so they go to the first component that has a use for them."
  size [ ^self indexedComponent ifNil: [ super size ] ifNotNil: [ :it | it size ] ]
  at: key [ ^self indexedComponent ifNil: [ super at: key ] ifNotNil: [ :it | it at: key ] ]
  at: key put: value [
    ^self indexedComponent ifNil: [ super at: key put: value ] ifNotNil: [ :it | it at: key put: value ]
  ]

  indexedComponent [
    ^components
      detect: [ :each | each class isVariable or: [ (each class lookup: #size) ~~ (Object lookup: #size) ] ]
      ifNone: [ nil ]
  ]
]
