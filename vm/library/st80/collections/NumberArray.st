"The root of the arrays that hold numbers of one kind, and start full of zeros. They are not packed."
ArrayedCollection subclass: NumberArray [
  <shape: #pointer>
  NumberArray class >> new: size [ ^(self basicNew: size) atAllPut: 0; initialize; yourself ]
  at: index put: number [ super at: index put: (self coerce: number). ^number ]
  coerce: number [ ^self subclassResponsibility ]
  integer: number from: low to: high [
    (number isInteger and: [ number between: low and: high ]) ifTrue: [ ^number ].
    ^self error: ('{1} holds only integers from {2} to {3}' format: { self class name. low. high })
  ]
]
