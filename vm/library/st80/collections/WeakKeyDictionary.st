"A Dictionary that does not keep its keys alive, and cannot have nil as one.
 The entry of a collected key is ignored, and is dropped when it is next moved."
Dictionary subclass: WeakKeyDictionary [
  atNewIndex: index put: entry [
    entry key ifNil: [ ^self error: 'nil cannot be a weak key' ].
    super atNewIndex: index put: (WeakKeyAssociation key: entry key value: entry value)
  ]
  noCheckAdd: entry [
    entry key ifNil: [ tally := tally - 1 ] ifNotNil: [ :key | array at: (self scanFor: key) put: entry ]
  ]
  associationsDo: action [
    super associationsDo: [ :entry | entry key ifNotNil: [ :key | action value: entry ] ]
  ]
  size [ ^self count: [ :each | true ] ]
  grow [ self growTo: (self class sizeFor: self size * 2) ]
  finalizeValues [ self rehash ]
]
