Behavior extend [
  evaluate: source to: receiver [ ^Compiler evaluate: source for: receiver ]
  evaluate: source ifError: aBlock [ ^self evaluate: source to: nil ifError: aBlock ]

  "If the source does not compile, the block may take a file name, a line and the reason."
  evaluate: source to: receiver ifError: aBlock [
    | method |
    method := [ Compiler new compile: source in: receiver class ]
      on: Error do: [ :error | ^aBlock cull: 'a string' cull: 1 cull: error messageText ].
    ^method valueWithReceiver: receiver arguments: #()
  ]

  "In other Smalltalks these are instance variables of a class, which its class-side methods may read."
  unknownGlobal: variable [
    <hidden>
    variable == #name ifTrue: [ ^self name ].
    (variable == #superclass or: [ variable == #superClass ]) ifTrue: [ ^self superclass ].
    ^super unknownGlobal: variable
  ]
]
