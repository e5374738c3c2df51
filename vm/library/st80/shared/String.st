String extend [
  "SOM's meaning, for the sources that both dialects share: see spellings.txt."
  somPlus: anObject [ ^self , anObject asString ]
]
