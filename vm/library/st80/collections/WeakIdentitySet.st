"A WeakSet that compares with ==."
WeakSet subclass: WeakIdentitySet [
  tableClass [ ^WeakIdentityKeyDictionary ]
]
