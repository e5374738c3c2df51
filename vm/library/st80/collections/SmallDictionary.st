"Pharo's name for a dictionary of few keys, which it keeps in the order of their arrival."
OrderedDictionary subclass: SmallDictionary [
  = other [ ^self species == other species and: [ self asDictionary = other asDictionary ] ]
]
