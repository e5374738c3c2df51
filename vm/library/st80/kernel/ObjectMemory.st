"GNU Smalltalk's name for the collector and for ending the program."
Object subclass: ObjectMemory [
  ObjectMemory class >> globalGarbageCollect [ Smalltalk garbageCollect ]
  ObjectMemory class >> compact [ Smalltalk garbageCollect ]
  ObjectMemory class >> scavenge [ Smalltalk garbageCollectMost ]
  ObjectMemory class >> quit [ Smalltalk exit ]
  ObjectMemory class >> quit: status [ Smalltalk exit: status ]

  "No collector prints messages, so there are none to switch off. Answers the old setting."
  ObjectMemory class >> gcMessage: aBoolean [ ^false ]
]
