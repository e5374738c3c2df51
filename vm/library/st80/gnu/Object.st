Object extend [
  "There are no object numbers. This one is fixed for an object, but two objects may share it."
  asOop [ ^self identityHash ]
  broadcast: selector [ self dependents do: [ :each | each perform: selector ] ]
  broadcast: selector with: argument [ self dependents do: [ :each | each perform: selector with: argument ] ]
]
