"Stands for one instance variable of a class."
Object subclass: Slot [
  | name |

  Slot class >> named: aSymbol [ ^self new setName: aSymbol ]
  setName: aSymbol [ name := aSymbol ]
  name [ ^name ]
  read: anObject [ ^anObject instVarNamed: name ]
  write: value to: anObject [ ^anObject instVarNamed: name put: value ]
  printOn: aStream [ aStream print: name ]
]
