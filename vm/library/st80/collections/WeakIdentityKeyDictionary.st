"A WeakKeyDictionary that compares keys with ==."
WeakKeyDictionary subclass: WeakIdentityKeyDictionary [
  scanFor: key [ ^self scanForIdentical: key ]
]
