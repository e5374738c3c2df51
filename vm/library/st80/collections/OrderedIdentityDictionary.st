"An OrderedDictionary that compares keys with ==."
OrderedDictionary subclass: OrderedIdentityDictionary [
  scanFor: key [ ^self scanForIdentical: key ]
]
