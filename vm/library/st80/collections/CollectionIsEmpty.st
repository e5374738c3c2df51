"An element was asked of an empty collection."
Error subclass: CollectionIsEmpty [
  | collection |
  CollectionIsEmpty class >> signalWith: aCollection [ <hidden> ^self new collection: aCollection; signal ]
  collection [ ^collection ]
  collection: aCollection [ collection := aCollection ]
  messageText [ ^messageText ifNil: [ 'the ' , collection class name , ' is empty' ] ]
]
