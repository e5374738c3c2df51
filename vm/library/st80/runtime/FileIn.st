"Carries out a file of any form. The VM makes the definitions, and stops whenever there is something to run.
 Each of these answers the value of the last statement."
Object subclass: FileIn [
  FileIn class >> path: aString [ ^self run: (self openPath: aString) ]
  FileIn class >> text: aString [ ^self run: (self openText: aString) ]

  FileIn class >> run: handle [
    | step value |
    [(step := self advance: handle after: value) == nil] whileFalse: [
      step == true ifTrue: [Upgrade replace: handle].
      step class == Symbol ifTrue: [Smalltalk at: step ifAbsent: [nil]].
      step class == CompiledMethod ifTrue: [value := step valueWithReceiver: (self receiverOf: step) arguments: #()]].
    ^value
  ]

  FileIn class >> openPath: aString [ <primitive: 'FileIn>>openPath:'> ]
  FileIn class >> openText: aString [ <primitive: 'FileIn>>openText:'> ]

  "Answers a method to run, the name of a global that may stand for a missing class, true if a class that is
   in use must be replaced, or nil at the end."
  FileIn class >> advance: handle after: lastValue [ <primitive: 'FileIn>>advance:after:'> ]
  FileIn class >> receiverOf: aMethod [ <primitive: 'FileIn>>receiverOf:'> ]
  FileIn class >> lastDefined [ <primitive: 'FileIn>>lastDefined'> ]
  FileIn class >> isInSomSyntax: source [ <primitive: 'FileIn>>isInSomSyntax:'> ]
]
