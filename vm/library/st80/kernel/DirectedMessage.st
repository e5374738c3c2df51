"GNU Smalltalk's name for a MessageSend."
MessageSend subclass: DirectedMessage [
  DirectedMessage class >> selector: aSymbol arguments: anArray receiver: anObject [
    ^self receiver: anObject selector: aSymbol arguments: anArray
  ]
]
