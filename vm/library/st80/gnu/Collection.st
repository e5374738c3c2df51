Collection extend [
  empty [ self removeAll ]
  displayLines [ self do: [ :each | each displayNl ] ]
]
