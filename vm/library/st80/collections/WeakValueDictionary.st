"A Dictionary that does not keep its values alive. A key whose value was collected has the value nil."
Dictionary subclass: WeakValueDictionary [
  atNewIndex: index put: entry [
    super atNewIndex: index put: (WeakValueAssociation key: entry key value: entry value)
  ]
]
