Object extend [
  asLink [ ^ValueLink value: self ]
  split: sequence [ ^sequence splitWhere: [ :each | each = self ] ]
]
