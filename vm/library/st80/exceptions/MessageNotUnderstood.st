"A message for which its receiver has no method. Resuming gives the message its answer."
Error subclass: MessageNotUnderstood [
  | message receiver |

  message [ ^message ]
  message: aMessage [ message := aMessage ]
  receiver [ ^receiver ]
  receiver: anObject [ receiver := anObject ]
  message: aMessage receiver: anObject [ message := aMessage. receiver := anObject ]
  isResumable [ ^true ]

  standardMessageText [
    | class |
    message ifNil: [ ^super standardMessageText ].
    class := Mirror classOf: receiver.
    (class inheritsFrom: BlockClosure) ifTrue: [ class := BlockClosure ].
    (#(ifTrue: ifFalse: ifTrue:ifFalse: ifFalse:ifTrue:) includes: message selector) ifTrue: [
      ^'a condition must be true or false, not ' , class nameWithArticle ].
    ^class name asString , ' does not understand #' , message selector
  ]
]
