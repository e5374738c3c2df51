BlockClosure extend [
  on: selector do: action [ ^Handler protect: self on: selector do: action ]
  on: selector do: action on: second do: secondAction [
    ^self on: selector , second do: [ :exception |
      ((selector handles: exception) ifTrue: [ action ] ifFalse: [ secondAction ]) cull: exception ]
  ]
  on: selector do: action on: second do: secondAction on: third do: thirdAction [
    ^self on: selector do: action on: second , third do: [ :exception |
      ((second handles: exception) ifTrue: [ secondAction ] ifFalse: [ thirdAction ]) cull: exception ]
  ]
  onErrorDo: action [ ^self on: Error do: action ]
  ifError: action [ ^self on: Error do: [ :error | action cull: error ] ]
  assert [ self assert: self ]

  onDNU: selector do: action [
    ^self on: MessageNotUnderstood do: [ :error | error message selector == selector ifTrue: [ action cull: error ] ifFalse: [ error pass ] ]
  ]
]
