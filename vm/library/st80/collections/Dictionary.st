"A map from keys, which it compares with =, to values. Its table holds Associations, and its elements are the
 values."
HashedCollection subclass: Dictionary [
  Dictionary class >> newFromPairs: keysAndValues [
    ^self newFrom: (keysAndValues pairsCollect: [ :key :value | key -> value ])
  ]
  Dictionary class >> newFromKeys: keys andValues: values [
    ^self newFrom: (keys asArray with: values collect: [ :key :value | key -> value ])
  ]

  keyOf: association [ ^association key ]
  scanFor: key [
    | index entry |
    index := self homeOf: key hash.
    [ (entry := array at: index) == nil or: [ entry key = key ] ] whileFalse: [
      index := index = array size ifTrue: [ 1 ] ifFalse: [ index + 1 ] ].
    ^index
  ]
  scanForIdentical: key [
    | index entry |
    index := self homeOf: key identityHash.
    [ (entry := array at: index) == nil or: [ entry key == key ] ] whileFalse: [
      index := index = array size ifTrue: [ 1 ] ifFalse: [ index + 1 ] ].
    ^index
  ]
  postCopy [ array := array collect: [ :entry | entry copy ] ]

  "Accessing"
  at: key [ ^self at: key ifAbsent: [ self errorKeyNotFound: key ] ]
  at: key ifAbsent: absentBlock [
    ^(array at: (self scanFor: key)) ifNil: [ absentBlock value ] ifNotNil: [ :entry | entry value ]
  ]
  at: key ifAbsentPut: valueBlock [ ^self at: key ifAbsent: [ self at: key put: valueBlock value ] ]
  at: key ifPresent: presentBlock [ ^self at: key ifPresent: presentBlock ifAbsent: nil ]
  at: key ifPresent: presentBlock ifAbsent: absentBlock [
    ^(array at: (self scanFor: key))
      ifNil: [ absentBlock value ]
      ifNotNil: [ :entry | presentBlock cull: entry value ]
  ]
  at: key ifPresent: presentBlock ifAbsentPut: valueBlock [
    ^self at: key ifPresent: presentBlock ifAbsent: [ self at: key put: valueBlock value ]
  ]
  at: key put: value [
    | index |
    index := self scanFor: key.
    (array at: index)
      ifNil: [ self atNewIndex: index put: (Association key: key value: value) ]
      ifNotNil: [ :entry | entry value: value ].
    ^value
  ]
  at: key update: updateBlock [ ^self at: key put: (updateBlock value: (self at: key)) ]
  at: key update: updateBlock initial: initial [
    ^self at: key put: (self at: key ifPresent: updateBlock ifAbsent: initial)
  ]
  at: key at: innerKey [ ^(self at: key) at: innerKey ]
  at: key at: innerKey ifAbsent: absentBlock [
    ^(self at: key ifAbsent: [ ^absentBlock value ]) at: innerKey ifAbsent: absentBlock
  ]
  at: key at: innerKey put: value [ ^(self at: key ifAbsentPut: [ self copyEmpty ]) at: innerKey put: value ]
  at: key at: innerKey ifAbsentPut: valueBlock [
    ^(self at: key ifAbsentPut: [ self copyEmpty ]) at: innerKey ifAbsentPut: valueBlock
  ]
  associationAt: key [ ^self associationAt: key ifAbsent: [ self errorKeyNotFound: key ] ]
  associationAt: key ifAbsent: absentBlock [ ^(array at: (self scanFor: key)) ifNil: [ absentBlock value ] ]
  associationAt: key ifPresent: presentBlock [
    ^presentBlock cull: (self associationAt: key ifAbsent: [ ^nil ])
  ]
  keyAtValue: value [ ^self keyAtValue: value ifAbsent: [ nil ] ]
  keyAtValue: value ifAbsent: absentBlock [
    self keysAndValuesDo: [ :key :each | value = each ifTrue: [ ^key ] ].
    ^absentBlock value
  ]
  keyAtIdentityValue: value [ ^self keyAtIdentityValue: value ifAbsent: [ nil ] ]
  keyAtIdentityValue: value ifAbsent: absentBlock [
    self keysAndValuesDo: [ :key :each | value == each ifTrue: [ ^key ] ].
    ^absentBlock value
  ]
  associations [
    ^Array new: self size streamContents: [ :out | self associationsDo: [ :each | out nextPut: each ] ]
  ]
  keys [ ^self associations collect: [ :each | each key ] ]
  values [ ^Array new: self size streamContents: [ :out | self valuesDo: [ :each | out nextPut: each ] ] ]
  keysSortedSafely [
    | keys |
    keys := self keys.
    ^((keys allSatisfy: [ :key | key isNumber ]) or: [ keys allSatisfy: [ :key | key isString ] ])
      ifTrue: [ keys sort ]
      ifFalse: [ keys ]
  ]

  "Adding and removing"
  add: association [
    | index |
    index := self scanFor: association key.
    (array at: index)
      ifNil: [ self atNewIndex: index put: association ]
      ifNotNil: [ :entry | entry value: association value ].
    ^association
  ]
  addAll: associations [
    associations associationsDo: [ :each | self at: each key put: each value ]. ^associations
  ]
  removeKey: key [ ^self removeKey: key ifAbsent: [ self errorKeyNotFound: key ] ]
  removeKey: key ifAbsent: absentBlock [
    | index entry |
    index := self scanFor: key.
    entry := (array at: index) ifNil: [ ^absentBlock value ].
    self removeIndex: index.
    ^entry value
  ]
  removeAllKeys: keys [ keys do: [ :key | self removeKey: key ] ]
  removeAllKeys: keys ifAbsent: absentBlock [
    keys do: [ :key | self removeKey: key ifAbsent: [ absentBlock cull: key ] ]
  ]
  removeKeys: keys [ self removeAllKeys: keys ifAbsent: [ ] ]
  keysAndValuesRemove: test [
    self associations do: [ :each |
      (test value: each key value: each value) ifTrue: [ self removeKey: each key ] ]
  ]
  removeAllSuchThat: test [ self keysAndValuesRemove: [ :key :value | test value: value ] ]
  remove: element ifAbsent: absentBlock [ ^self shouldNotImplement ]

  "Testing"
  isDictionary [ ^true ]
  includesKey: key [ ^(array at: (self scanFor: key)) ~~ nil ]
  includesIdentity: value [ ^self identityIncludes: value ]
  includesAssociation: association [
    ^(self at: association key ifAbsent: [ ^false ]) = association value
  ]
  = other [
    self == other ifTrue: [ ^true ].
    (self species == other species and: [ self size = other size ]) ifFalse: [ ^false ].
    self associationsDo: [ :each | (other includesAssociation: each) ifFalse: [ ^false ] ].
    ^true
  ]

  "Enumerating"
  associationsDo: action [
    | slots |
    slots := array.
    1 to: slots size do: [ :index | (slots at: index) ifNotNil: [ :entry | action value: entry ] ]
  ]
  do: action [ self associationsDo: [ :each | action value: each value ] ]
  valuesDo: action [ self associationsDo: [ :each | action value: each value ] ]
  keysDo: action [ self associationsDo: [ :each | action value: each key ] ]
  keysAndValuesDo: action [ self associationsDo: [ :each | action value: each key value: each value ] ]
  collect: transform [
    | result |
    result := self copyEmpty.
    self associationsDo: [ :each | result at: each key put: (transform value: each value) ].
    ^result
  ]
  select: test [ ^self associationsSelect: [ :each | test value: each value ] ]
  associationsSelect: test [
    | result |
    result := self copyEmpty.
    self associationsDo: [ :each | (test value: each) ifTrue: [ result at: each key put: each value ] ].
    ^result
  ]
  flatCollect: transform [ ^self flatCollect: transform as: OrderedCollection ]
  groupedBy: keyBlock [
    ^(self associations groupedBy: [ :each | keyBlock value: each value ])
      collect: [ :group | self copyEmpty addAll: group; yourself ]
  ]
  union: other [ ^self , other ]
  intersection: other [ ^self associationsSelect: [ :each | other includesAssociation: each ] ]
  difference: other [ ^self associationsSelect: [ :each | (other includesAssociation: each) not ] ]

  asDictionary [ ^self class == Dictionary ifTrue: [ self ] ifFalse: [ super asDictionary ] ]
  printElementsOn: out [
    out nextPut: $(.
    self keysToPrint do: [ :key | out print: (self associationAt: key); space ].
    out nextPut: $)
  ]
  keysToPrint [ ^self keysSortedSafely ]
  storeOn: out [
    out nextPut: $(; nextPutAll: self class name; nextPutAll: ' newFrom: '; store: self associations; nextPut: $)
  ]
  errorValueNotFound: value [ <hidden> ^ValueNotFound signalFor: value in: self ]
  errorKeyNotFound: key [ <hidden> ^KeyNotFound signalFor: key in: self ]
]
