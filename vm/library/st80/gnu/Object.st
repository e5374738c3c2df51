Object extend [
  "There are no object numbers. This one is fixed for an object, but two objects may share it."
  asOop [ ^self identityHash ]
]
