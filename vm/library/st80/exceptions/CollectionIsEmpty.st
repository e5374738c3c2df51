"An element was asked of a collection that has none."
Error subclass: CollectionIsEmpty [
  CollectionIsEmpty class >> signalWith: aCollection [ ^self new collection: aCollection; signal ]
  CollectionIsEmpty class >> signalOn: aCollection [ ^self signalWith: aCollection ]

  collection [ ^signaler ]
  collection: aCollection [ signaler := aCollection ]
  standardMessageText [
    ^'the ' , (signaler ifNil: [ 'collection' ] ifNotNil: [ signaler class name ]) , ' is empty'
  ]
]
