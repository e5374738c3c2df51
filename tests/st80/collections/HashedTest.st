"Sets, bags and dictionaries, where Pharo and GNU Smalltalk agree."
CollectionTestCase subclass: HashedTest [
  testSetAgreesWithFlags [
    | set flags |
    set := Set new.
    flags := Array new: 200 withAll: false.
    (self numbers: 500 below: 200) do: [ :n |
      (flags at: n + 1) ifTrue: [ set remove: n * 35 ] ifFalse: [ set add: n * 35 ].
      flags at: n + 1 put: (flags at: n + 1) not ].
    0 to: 199 do: [ :n | self assert: (set includes: n * 35) equals: (flags at: n + 1) ].
    self assert: set size equals: (flags occurrencesOf: true)
  ]
  testEqualityAndIdentity [
    | key |
    key := 'ab' copy.
    self assert: (Set new add: key; add: key copy; yourself) size equals: 1.
    self assert: (IdentitySet new add: key; add: key copy; add: key; yourself) size equals: 2.
    self deny: ((IdentityDictionary new at: key put: 1; yourself) includesKey: key copy).
    self assert: #(1 2 3) asSet equals: #(3 1 2 1) asSet.
    self assert: #(1 2 3) asSet hash equals: #(3 1 2 1) asSet hash
  ]
  testDictionary [
    | table |
    table := Dictionary new.
    1 to: 20 do: [ :n | table at: n put: n * n ].
    self assert: (table at: 21 ifAbsentPut: [ 0 ]) equals: 0.
    self assert: (table removeKey: 3) equals: 9.
    self assert: (table keyAtValue: 16) equals: 4.
    self assert: (table at: 3 ifPresent: [ :n | n ]) equals: nil.
    self assert: (table select: [ :n | n > 350 ]) keys holdsInAnyOrder: #(19 20).
    self assert: ((table collect: [ :n | n + 1 ]) at: 5) equals: 26.
    self should: [ table at: 3 ] raise: Error.
    table copy at: 1 put: 0.
    self assert: (table at: 1) equals: 1
  ]
  testRehash [
    | key set |
    key := Array with: 1.
    set := Set with: key.
    key at: 1 put: 2.
    set rehash.
    self assert: (set includes: #(2))
  ]
  testBag [
    | bag |
    bag := #(1 2 2) asBag add: 3 withOccurrences: 3; remove: 1; yourself.
    self assert: bag holdsInAnyOrder: #(2 2 3 3 3).
    self assert: bag size equals: 5.
    self deny: (bag includes: 1)
  ]
]
