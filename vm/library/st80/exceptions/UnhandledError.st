"Signalled when an exception that needs a handler finds none. If this finds none either, the program ends."
Exception subclass: UnhandledError [
  | exception |

  UnhandledError class >> signalForException: anException [ ^self new exception: anException; signal ]

  exception [ ^exception ]
  exception: anException [ exception := anException ]
  isResumable [ ^false ]
  description [ ^exception ifNil: [ super description ] ifNotNil: [ exception description ] ]
  defaultAction [
    ^Mirror abort: (exception class == Error
      ifTrue: [ exception messageText asString ]
      ifFalse: [ self description ])
  ]
]
