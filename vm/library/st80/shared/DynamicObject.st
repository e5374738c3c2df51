DynamicObject extend [
  DynamicObject class >> new [ ^self basicNew forgetDynamicFields; initialize; yourself ]

  "Object answers size, and it is too natural a name for a field to lose."
  size [ ^(self hasField: #size) ifTrue: [ self fieldAt: #size ] ifFalse: [ super size ] ]
  size: anObject [ self fieldAt: #size put: anObject ]

  postCopy [
    | old |
    old := dynamicFields.
    self forgetDynamicFields.
    old keys do: [ :name | dynamicFields at: name put: (old at: name) ]
  ]
]
