SharedQueue extend [
  SharedQueue class >> new [ ^self basicNew initialize ]
  SharedQueue class >> new: capacity [ ^self new ]

  notEmpty [ ^size > 0 ]
  nextPutAll: aCollection [ aCollection do: [ :each | self nextPut: each ]. ^aCollection ]

  "These two do not wait, and answer nil if there is nothing to take."
  peek [ ^Processor atomically: [ first ifNotNil: [ first at: 1 ] ] ]
  nextOrNil [ ^Processor atomically: [ available isSignaled ifTrue: [ self next ] ] ]
  removeAll [ [ self isEmpty ] whileFalse: [ self next ] ]
]
