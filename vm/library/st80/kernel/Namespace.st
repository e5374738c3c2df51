"GNU Smalltalk scripts name these. There is one space of names, so each of them is Smalltalk."
Object subclass: Namespace [
  Namespace class >> current [ ^Smalltalk ]
  Namespace class >> current: aNamespace [ ^self ]
]
