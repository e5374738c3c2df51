"A sequence that grows and shrinks at both ends in constant amortised time.
 Its elements are those of array from firstIndex to lastIndex, and the other slots are nil."
SequenceableCollection subclass: OrderedCollection [
  | array firstIndex lastIndex |
  OrderedCollection class >> new [ ^self new: 8 ]
  OrderedCollection class >> new: capacity [
    ^(self basicNew setCollection: (Array new: capacity)) initialize; yourself
  ]
  OrderedCollection class >> ofSize: size [ ^(self new: size) extendTo: size ]
  OrderedCollection class >> withAll: elements [ ^(self new: elements size) addAll: elements; yourself ]
  setCollection: slots [ array := slots. firstIndex := 1. lastIndex := 0 ]
  extendTo: size [ lastIndex := firstIndex + size - 1 ]
  postCopy [ array := array copy ]

  size [ ^lastIndex - firstIndex + 1 ]
  isEmpty [ ^lastIndex < firstIndex ]
  capacity [ ^array size ]
  at: index [
    (index < 1 or: [ index + firstIndex - 1 > lastIndex ]) ifTrue: [ ^self errorSubscriptBounds: index ].
    ^array at: index + firstIndex - 1
  ]
  at: index put: element [
    (index < 1 or: [ index + firstIndex - 1 > lastIndex ]) ifTrue: [ ^self errorSubscriptBounds: index ].
    ^array at: index + firstIndex - 1 put: element
  ]
  at: index ifAbsentPut: valueBlock [
    [ self size < index ] whileTrue: [ self addLast: nil ].
    ^(self at: index) ifNil: [ self at: index put: valueBlock value ]
  ]

  "Adding"
  add: element [ ^self addLast: element ]
  addLast: element [
    lastIndex = array size ifTrue: [ self makeRoomAtLast ].
    ^array at: (lastIndex := lastIndex + 1) put: element
  ]
  addFirst: element [
    firstIndex = 1 ifTrue: [ self makeRoomAtFirst ].
    ^array at: (firstIndex := firstIndex - 1) put: element
  ]
  addAllLast: elements [ ^self addAll: elements ]
  addAllFirst: elements [ elements asArray reverseDo: [ :each | self addFirst: each ]. ^elements ]
  add: element after: old [ ^self add: element afterIndex: (self find: old) ]
  add: element before: old [ ^self add: element beforeIndex: (self find: old) ]
  add: element afterIndex: index [ ^self add: element beforeIndex: index + 1 ]
  add: element beforeIndex: index [ ^self insert: element before: index ]
  addAll: elements after: old [ ^self addAll: elements afterIndex: (self find: old) ]
  addAll: elements before: old [ ^self addAll: elements beforeIndex: (self find: old) ]
  addAll: elements beforeIndex: index [ ^self addAll: elements afterIndex: index - 1 ]
  addAll: elements afterIndex: index [
    | added rest |
    (index between: 0 and: self size) ifFalse: [ ^self errorSubscriptBounds: index ].
    added := elements asArray.
    rest := self removeLast: self size - index.
    self addAllLast: added; addAllLast: rest.
    ^elements
  ]
  find: element [ ^self indexOf: element ifAbsent: [ self errorNotFound: element ] ]
  insert: element before: index [
    | slot |
    (index between: 1 and: self size + 1) ifFalse: [ ^self errorSubscriptBounds: index ].
    index * 2 <= self size
      ifTrue: [
        firstIndex = 1 ifTrue: [ self makeRoomAtFirst ].
        firstIndex := firstIndex - 1.
        slot := firstIndex + index - 1.
        array replaceFrom: firstIndex to: slot - 1 with: array startingAt: firstIndex + 1 ]
      ifFalse: [
        lastIndex = array size ifTrue: [ self makeRoomAtLast ].
        lastIndex := lastIndex + 1.
        slot := firstIndex + index - 1.
        array replaceFrom: slot + 1 to: lastIndex with: array startingAt: slot ].
    ^array at: slot put: element
  ]
  makeRoomAtLast [ self moveLeavingBefore: (firstIndex - 1 min: self size // 2) after: (self size max: 4) ]
  makeRoomAtFirst [
    self moveLeavingBefore: (self size max: 4) after: (array size - lastIndex min: self size // 2)
  ]
  moveLeavingBefore: before after: after [
    | size |
    size := self size.
    array := (Array new: before + size + after)
      replaceFrom: before + 1 to: before + size with: array startingAt: firstIndex;
      yourself.
    firstIndex := before + 1.
    lastIndex := before + size
  ]

  "Removing"
  removeFirst [
    | element |
    lastIndex < firstIndex ifTrue: [ ^self errorEmptyCollection ].
    element := array at: firstIndex.
    array at: firstIndex put: nil.
    firstIndex := firstIndex + 1.
    ^element
  ]
  removeLast [
    | element |
    lastIndex < firstIndex ifTrue: [ ^self errorEmptyCollection ].
    element := array at: lastIndex.
    array at: lastIndex put: nil.
    lastIndex := lastIndex - 1.
    ^element
  ]
  removeFirst: count [
    count > self size ifTrue: [ ^self errorSubscriptBounds: count ].
    ^(Array new: count) collect: [ :each | self removeFirst ]
  ]
  removeLast: count [
    count > self size ifTrue: [ ^self errorSubscriptBounds: count ].
    ^((Array new: count) collect: [ :each | self removeLast ]) reverseInPlace
  ]
  remove: element ifAbsent: absentBlock [
    ^self removeAt: (self indexOf: element ifAbsent: [ ^absentBlock value ])
  ]
  removeAtIndex: index [ ^self removeAt: index ]
  removeAt: index [
    | element slot |
    element := self at: index.
    slot := firstIndex + index - 1.
    index * 2 <= self size
      ifTrue: [
        array replaceFrom: firstIndex + 1 to: slot with: array startingAt: firstIndex.
        array at: firstIndex put: nil.
        firstIndex := firstIndex + 1 ]
      ifFalse: [
        array replaceFrom: slot to: lastIndex - 1 with: array startingAt: slot + 1.
        array at: lastIndex put: nil.
        lastIndex := lastIndex - 1 ].
    ^element
  ]
  removeAll [ self setCollection: (Array new: 8) ]
  removeAll: elements [
    | unwanted |
    (self size min: elements size) > 32 ifFalse: [ ^super removeAll: elements ].
    unwanted := Bag withAll: elements.
    self removeAllSuchThat: [ :each | (unwanted includes: each) and: [ unwanted remove: each. true ] ].
    unwanted do: [ :each | self errorNotFound: each ].
    ^elements
  ]
  reset [ self removeAll ]
  removeDuplicates [ | kept | kept := self copyWithoutDuplicates. self removeAll; addAll: kept ]
  removeAllSuchThat: test [
    array := self asArray reject: test.
    firstIndex := 1.
    lastIndex := array size
  ]

  "Enumerating. Elements that the action adds are visited too."
  do: action [
    | index |
    index := 0.
    [ index + firstIndex <= lastIndex ] whileTrue: [
      action value: (array at: index + firstIndex).
      index := index + 1 ]
  ]
  select: test [
    | result |
    result := self copyEmpty.
    self do: [ :each | (test value: each) ifTrue: [ result add: each ] ].
    ^result
  ]
  copyEmpty [ ^self species new ]
  copyWith: element [ ^self copy add: element; yourself ]
  asArray [ ^array copyFrom: firstIndex to: lastIndex ]
  asOrderedCollection [
    ^self class == OrderedCollection ifTrue: [ self ] ifFalse: [ super asOrderedCollection ]
  ]
  "A subclass may limit what at:put: accepts, so this goes around it."
  sort: sortBlock [ array replaceFrom: firstIndex to: lastIndex with: (MergeSort sorted: self by: sortBlock) startingAt: 1 ]
]
