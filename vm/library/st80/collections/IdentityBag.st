"A Bag that compares with ==."
Bag subclass: IdentityBag [
  IdentityBag class >> contentsClass [ ^IdentityDictionary ]
]
