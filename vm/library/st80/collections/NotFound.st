"A collection lacks what was asked for."
Error subclass: NotFound [
  | object collection |
  NotFound class >> signalFor: anObject [ <hidden> ^self signalFor: anObject in: nil ]
  NotFound class >> signalFor: anObject in: aCollection [
    <hidden>
    ^self new object: anObject; collection: aCollection; signal
  ]
  object [ ^object ]
  object: anObject [ object := anObject ]
  collection [ ^collection ]
  collection: aCollection [ collection := aCollection ]
  messageText [
    ^messageText ifNil: [
      self subject , ' not found' , (collection ifNil: [ '' ] ifNotNil: [ ' in ' , collection class name ]) ]
  ]
  subject [ ^object printString ]
]
