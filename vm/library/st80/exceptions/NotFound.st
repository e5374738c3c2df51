"A collection lacks the element that was asked for."
Error subclass: NotFound [
  | object collection |

  NotFound class >> signalFor: anObject [ ^self new object: anObject; signal ]
  NotFound class >> signalFor: anObject in: aCollection [
    ^self new object: anObject; collection: aCollection; signal
  ]
  NotFound class >> signalOn: anObject what: noun [
    ^self new object: anObject; signal: noun , ' not found'
  ]
  NotFound class >> signalOn: anObject reason: text [ ^self new object: anObject; signal: text ]

  object [ ^object ]
  object: anObject [ object := anObject ]
  value [ ^object ]
  collection [ ^collection ]
  collection: aCollection [ collection := aCollection ]
  standardMessageText [ ^object printString , ' not found' , self place ]
  place [ ^collection ifNil: [ '' ] ifNotNil: [ ' in ' , collection class name ] ]
]
