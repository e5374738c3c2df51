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
    ^class name asString , ' does not understand #' , message selector
  ]
]
