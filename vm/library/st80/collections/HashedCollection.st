"A hash table with open addressing and linear probing. At least a quarter of the slots in array are nil."
Collection subclass: HashedCollection [
  | tally array |
  HashedCollection class >> new [ ^self basicNew initialize: 5; initialize; yourself ]
  HashedCollection class >> new: capacity [
    ^self basicNew initialize: (self sizeFor: capacity); initialize; yourself
  ]
  HashedCollection class >> sizeFor: capacity [
    "Hashes often share a small factor, so the size has none."
    | size |
    capacity < 4 ifTrue: [ ^5 ].
    size := capacity * 4 // 3 + 1 bitOr: 1.
    [ size \\ 3 = 0 or: [ size \\ 5 = 0 or: [ size \\ 7 = 0 ] ] ] whileTrue: [ size := size + 2 ].
    ^size
  ]
  initialize: size [ tally := 0. array := Array new: size ]
  postCopy [ array := array copy ]

  size [ ^tally ]
  capacity [ ^array size ]
  array [ ^array ]
  removeAll [ self initialize: 5 ]
  rehash [ self growTo: array size ]
  compact [ self growTo: (self class sizeFor: tally) ]

  keyOf: entry [ ^self subclassResponsibility ]
  scanFor: key [
    "The index of the slot that holds the key, or else of the empty one where it belongs."
    ^self subclassResponsibility
  ]
  findElementOrNil: key [ ^self scanFor: key ]
  homeOf: hash [
    "Runs of hashes would merge into long clusters in a large table, so there they are scattered.
     A small table keeps small integers in order."
    | mixed |
    array size < 128 ifTrue: [ ^hash \\ array size + 1 ].
    mixed := hash \\ 2147483629 * 1327217885.
    ^(mixed bitXor: mixed >> 29) \\ array size + 1
  ]
  atNewIndex: index put: entry [
    array at: index put: entry.
    tally := tally + 1.
    tally * 4 > (array size * 3) ifTrue: [ self grow ]
  ]
  grow [ self growTo: (self class sizeFor: tally * 2) ]
  growTo: size [
    | old |
    old := array.
    array := Array new: size.
    1 to: old size do: [ :index | (old at: index) ifNotNil: [ :entry | self noCheckAdd: entry ] ]
  ]
  noCheckAdd: entry [ array at: (self scanFor: (self keyOf: entry)) put: entry ]
  removeIndex: index [
    array at: index put: nil.
    tally := tally - 1.
    self fixCollisionsFrom: index
  ]
  fixCollisionsFrom: hole [
    | index entry |
    index := hole.
    [ (entry := array at: (index := index \\ array size + 1)) == nil ] whileFalse: [
      array at: index put: nil.
      self noCheckAdd: entry ]
  ]
  scanFor: key hashedBy: hashBlock comparedBy: equalBlock [
    | index entry |
    index := self homeOf: (hashBlock value: key).
    [ (entry := array at: index) == nil or: [ equalBlock value: (self keyOf: entry) value: key ] ]
      whileFalse: [ index := index \\ array size + 1 ].
    ^index
  ]
  "Whether each entry is where a search would find it. It is not, if its key has changed."
  isHealthy [ ^(1 to: array size) allSatisfy: [ :index | (array at: index) isNil or: [ (self scanFor: (self keyOf: (array at: index))) = index ] ] ]
]
