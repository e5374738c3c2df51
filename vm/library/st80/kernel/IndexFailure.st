"Works out why at: or at:put: failed, and signals that."
Object subclass: IndexFailure [
  IndexFailure class >> of: object at: index [
    <hidden>
    object class isVariable ifFalse: [ ^object error: object class nameWithArticle , ' is not indexable' ].
    (self isInteger: index)
      ifFalse: [ ^object error: 'an index must be an integer, not ' , (Introspection describe: index) ].
    ^SubscriptOutOfBounds signalFor: index lowerBound: 1 upperBound: object basicSize in: object
  ]

  IndexFailure class >> of: object at: index put: value [
    <hidden>
    | holds |
    ((self isInteger: index) and: [ index between: 1 and: object basicSize ])
      ifFalse: [ ^self of: object at: index ].
    object isSymbol ifTrue: [ ^object error: 'a Symbol cannot be changed' ].
    holds := object class shape == #byte ifTrue: [ 'integers from 0 to 255' ] ifFalse: [ 'characters' ].
    ^object error: object class nameWithArticle , ' holds only ' , holds , ', not '
      , (value printStringLimitedTo: 40)
  ]

  "A proxy for one will not do."
  IndexFailure class >> isInteger: index [ ^(Mirror classOf: index) inheritsFrom: Integer ]
]
