"Holds, in a LinkedList, an object that is not a Link itself."
Link subclass: ValueLink [
  | value |
  ValueLink class >> value: anObject [ ^self new value: anObject ]
  value [ ^value ]
  value: anObject [ value := anObject ]
  printOn: out [ out nextPutAll: 'ValueLink('; print: value; nextPut: $) ]
]
