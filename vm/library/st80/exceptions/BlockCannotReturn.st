"A ^ in a block whose method has already returned."
Error subclass: BlockCannotReturn [
  BlockCannotReturn class >> signalFor: anObject [ ^self new signaler: anObject; signal ]

  isResumable [ ^true ]
  standardMessageText [ ^'a block cannot return from a method that has already returned' ]
]
