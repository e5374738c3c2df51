"A selector with its arguments: what doesNotUnderstand: and dispatchMessage: are given."
Object subclass: Message [
  | selector arguments |

  Message class >> selector: aSymbol arguments: anArray [
    ^self basicNew setSelector: aSymbol arguments: anArray
  ]
  Message class >> selector: aSymbol argument: anObject [ ^self selector: aSymbol arguments: { anObject } ]
  Message class >> selector: aSymbol [ ^self selector: aSymbol arguments: #() ]

  setSelector: aSymbol arguments: anArray [ selector := aSymbol. arguments := anArray ]
  selector [ ^selector ]
  selector: aSymbol [ selector := aSymbol ]
  arguments [ ^arguments ]
  arguments: anArray [ arguments := anArray ]
  argument [ ^arguments at: 1 ]
  argument: anObject [ arguments at: 1 put: anObject ]
  numArgs [ ^arguments size ]
  sends: aSymbol [ ^selector == aSymbol ]

  "A whole send, so the receiver may intercept it in turn."
  sendTo: receiver [ <primitive: 'Message>>sendTo:'> ]
  sentTo: receiver [ <primitive: 'Message>>sendTo:'> ]
  reinvokeFor: receiver [ <primitive: 'Message>>sendTo:'> ]

  printOn: aStream [
    arguments isEmpty ifTrue: [ ^aStream nextPutAll: selector ].
    selector keywords keysAndValuesDo: [ :index :keyword |
      index > 1 ifTrue: [ aStream space ].
      aStream nextPutAll: keyword; space; print: (arguments at: index) ]
  ]
  hasArguments [ ^arguments notEmpty ]
  asSendTo: receiver [ ^MessageSend receiver: receiver selector: selector arguments: arguments ]
]
