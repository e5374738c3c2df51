Object extend [
  asLink [ ^ValueLink value: self ]
  split: sequence [ ^sequence splitWhere: [ :each | each = self ] ]
  putOn: out [ out nextPutAll: self asString ]
]
