"A SmallDictionary that compares keys with ==."
SmallDictionary subclass: SmallIdentityDictionary [
  dictionaryClass [ ^IdentityDictionary ]
]
