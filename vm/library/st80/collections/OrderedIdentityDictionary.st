"An OrderedDictionary that compares keys with ==."
OrderedDictionary subclass: OrderedIdentityDictionary [
  dictionaryClass [ ^IdentityDictionary ]
]
