Delivery extend [
  printOn: aStream [ aStream nextPutAll: self asString ]
]
