Mutex extend [
  isOwned [ ^owner notNil ]
  asString [ ^owner ifNil: [ 'a Mutex' ] ifNotNil: [ 'a Mutex held by ' , owner name displayString ] ]
]
