"Several kinds of exception for one handler: ZeroDivide , MessageNotUnderstood, or Error - ZeroDivide."
Object subclass: ExceptionSet [
  | exceptions exclusions |

  initialize [ exceptions := #(). exclusions := #() ]
  add: selector [ exceptions := exceptions copyWith: selector. ^selector ]
  exclude: selector [ exclusions := exclusions copyWith: selector. ^selector ]
  , selector [ ^ExceptionSet new add: self; add: selector; yourself ]
  - selector [ ^ExceptionSet new add: self; exclude: selector; yourself ]

  handles: anException [
    exclusions do: [ :each | (each handles: anException) ifTrue: [ ^false ] ].
    ^exceptions anySatisfy: [ :each | each handles: anException ]
  ]
]
