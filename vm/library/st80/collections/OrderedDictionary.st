"A Dictionary that remembers the order in which its keys were added. Programs rely on Pharo's shape for it, so
it leaves the inherited table unused: dictionary holds the entries, and orderedKeys starts with their keys."
Dictionary subclass: OrderedDictionary [
  | dictionary orderedKeys |
  dictionaryClass [ ^Dictionary ]
  initialize: size [ dictionary := self dictionaryClass new: size // 2. orderedKeys := Array new: size ]
  postCopy [ dictionary := dictionary copy. orderedKeys := orderedKeys copy ]
  dictionary [ ^dictionary ]
  size [ ^dictionary size ]
  capacity [ ^dictionary capacity ]
  rehash [ dictionary rehash ]
  compact [ dictionary compact ]
  removeAll [ dictionary removeAll. orderedKeys := Array new: 5 ]

  includesKey: key [ ^dictionary includesKey: key ]
  at: key ifAbsent: absentBlock [ ^dictionary at: key ifAbsent: absentBlock ]
  at: key ifPresent: presentBlock ifAbsent: absentBlock [
    ^dictionary at: key ifPresent: presentBlock ifAbsent: absentBlock
  ]
  associationAt: key ifAbsent: absentBlock [ ^dictionary associationAt: key ifAbsent: absentBlock ]
  keyAtValue: value [ ^self keyAtValue: value ifAbsent: [ self errorValueNotFound: value ] ]
  add: association [ self at: association key put: association value. ^association ]
  at: key put: value [
    | oldSize |
    oldSize := dictionary size.
    dictionary at: key put: value.
    dictionary size = oldSize ifTrue: [ ^value ].
    oldSize = orderedKeys size ifTrue: [ orderedKeys := orderedKeys grownBy: oldSize + 1 ].
    orderedKeys at: oldSize + 1 put: key.
    ^value
  ]
  removeKey: key ifAbsent: absentBlock [
    | index |
    (index := self indexOfKey: key) = 0 ifTrue: [ ^absentBlock value ].
    orderedKeys replaceFrom: index to: self size - 1 with: orderedKeys startingAt: index + 1.
    orderedKeys at: self size put: nil.
    ^dictionary removeKey: key
  ]
  keysAndValuesRemove: test [
    | kept |
    kept := self associations reject: [ :each | test value: each key value: each value ].
    self removeAll; addAll: kept
  ]

  keys [ ^orderedKeys first: self size ]
  orderedKeys [ ^self keys ]
  keysToPrint [ ^self keys ]
  associationsDo: action [
    self keys do: [ :key | (dictionary associationAt: key ifAbsent: nil) ifNotNil: action ]
  ]
  keyAtIndex: index [ ^self keyAtIndex: index ifAbsent: [ self errorSubscriptBounds: index ] ]
  keyAtIndex: index ifAbsent: absentBlock [
    ^(index between: 1 and: self size) ifTrue: [ orderedKeys at: index ] ifFalse: [ absentBlock value ]
  ]
  indexOfKey: key [ ^self indexOfKey: key ifAbsent: [ 0 ] ]
  indexOfKey: key ifAbsent: absentBlock [
    "From both ends, as the oldest and the newest keys are the ones most often removed."
    | stored last |
    stored := (dictionary associationAt: key ifAbsent: [ ^absentBlock value ]) key.
    last := self size.
    1 to: last do: [ :index |
      (orderedKeys at: index) == stored ifTrue: [ ^index ].
      (orderedKeys at: last + 1 - index) == stored ifTrue: [ ^last + 1 - index ] ].
    ^absentBlock value
  ]
  = other [ ^super = other and: [ self keys = other keys ] ]
  isHealthy [ ^dictionary isHealthy ]
  identityIndexOfKey: key [ ^self identityIndexOfKey: key ifAbsent: [ 0 ] ]
  identityIndexOfKey: key ifAbsent: absentBlock [ ^self keys identityIndexOf: key ifAbsent: absentBlock ]
]
