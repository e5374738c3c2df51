DynamicObject extend [
  DynamicObject class >> new [ ^self basicNew forgetDynamicFields; initialize; yourself ]

  postCopy [
    | old |
    old := dynamicFields.
    self forgetDynamicFields.
    old keys do: [ :name | dynamicFields at: name put: (old at: name) ]
  ]
]
