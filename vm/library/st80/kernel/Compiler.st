"Evaluates source text."
Object subclass: Compiler [
  | source receiver |

  Compiler class >> evaluate: aString [ ^self new evaluate: aString ]
  Compiler class >> evaluate: aString logged: aBoolean [ ^self evaluate: aString ]
  Compiler class >> evaluate: aString for: anObject [ ^self new receiver: anObject; evaluate: aString ]
  Compiler class >> evaluate: aString for: anObject logged: aBoolean [ ^self evaluate: aString for: anObject ]

  source: aStringOrStream [
    source := aStringOrStream isString ifTrue: [ aStringOrStream ] ifFalse: [ aStringOrStream upToEnd ]
  ]
  "What self means in the source, which also sees its variables."
  receiver: anObject [ receiver := anObject ]
  evaluate: aString [ ^self source: aString; evaluate ]
  evaluate [ ^(self compile: source in: receiver class) valueWithReceiver: receiver arguments: #() ]
  compile: statements in: aClass [ <primitive: 'Image>>compileStatements:in:'> ]
]
