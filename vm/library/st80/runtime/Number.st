"The counted loops. The VM takes them to mean what its inlined code does."
Number extend [
  to: limit do: body [
    | counter |
    counter := self.
    [counter <= limit] whileTrue: [body value: counter. counter := counter + 1]
  ]

  to: limit by: step do: body [
    | counter |
    counter := self.
    step = 0 ifTrue: [^self error: 'the step of a loop cannot be zero'].
    step > 0
      ifTrue: [[counter <= limit] whileTrue: [body value: counter. counter := counter + step]]
      ifFalse: [[counter >= limit] whileTrue: [body value: counter. counter := counter + step]]
  ]

  timesRepeat: body [ 1 to: self do: [:counter | body value] ]

  "A loop that began inlined goes on through these, once a method that it stands for has been redefined.
   The receiver is the counter of the turn that has just ended."
  resumeTo: limit by: step do: body [
    | counter isUpward |
    counter := self + step.
    isUpward := step > 0.
    [isUpward ifTrue: [counter <= limit] ifFalse: [counter >= limit]]
      resumeWhileTrue: [body value: counter. counter := counter + step]
  ]

  resumeTo: limit do: body [ self resumeTo: limit by: 1 do: body ]
  resumeTo: limit repeat: body [ self resumeTo: limit by: 1 do: [:counter | body value] ]
]
