Dictionary subclass: Ledger [
  | owner |
  owner [ ^owner ]
  owner: anObject [ owner := anObject ]
]

LoggingTestCase subclass: StoreTest [
  copyOf: anObject [ ^ObjectStore decode: (ObjectStore encode: anObject) ]

  testSharingAndCycles [
    | first second copy |
    first := Member new.
    second := Member new name: 'second' friends: { first }.
    first name: 'first' friends: { second. second }.
    copy := self copyOf: first.
    self assert: copy friends first name equals: 'second'.
    self assert: copy friends first == copy friends last.
    self assert: copy friends first friends first == copy
  ]

  testValuesKeepTheirClass [
    | values copy |
    values := { 2 raisedTo: 70. (2 raisedTo: 70) negated. -2 / 3. 1.25s2. 0.1. -1.0e100. Float infinity.
      $a. #at:put:. 'a b'. nil. true. #[0 255]. 3 @ 4. 1 to: 3. Account. OrderedCollection with: 1.
      #(3 1) asSortedCollection. #(1 1) asBag. #(1 nil) asSet. Dictionary with: #a -> nil }.
    copy := self copyOf: values.
    self assert: copy equals: values.
    self assert: (copy collect: [ :each | each class ]) equals: (values collect: [ :each | each class ])
  ]

  testStringsStaySharedOrApart [
    | text copy |
    text := 'a' copy.
    copy := self copyOf: { text. text. text copy }.
    copy first at: 1 put: $b.
    self assert: copy equals: #('b' 'b' 'a')
  ]

  testIndexedClassesWithFields [
    { Packet. Row } do: [ :class |
      | copy |
      copy := self copyOf: ((class new: 2) label: #top; at: 2 put: 9; yourself).
      self assert: { copy class. copy label. copy size. copy at: 2 } equals: { class. #top. 2. 9 } ]
  ]

  testKeysThatHashByIdentity [
    { Dictionary. IdentityDictionary. Ledger. OrderedDictionary } do: [ :class |
      | keys table copy |
      keys := { Teller new. Teller new. Teller new }.
      table := class new.
      keys keysAndValuesDo: [ :index :key | table at: key put: index ].
      copy := self copyOf: { keys. table }.
      self assert: copy last class equals: class.
      self assert: (copy first collect: [ :key | copy last at: key ]) equals: #(1 2 3) ]
  ]

  testEqualMembersOfAnIdentitySet [
    self assert: (self copyOf: (IdentitySet with: 'a' copy with: 'a' copy)) size equals: 2
  ]

  testASubclassKeepsItsFields [ self assert: (self copyOf: (Ledger new owner: 7)) owner equals: 7 ]

  testMembersThatHashByTheirOwnMembers [
    | inner copy |
    inner := { Set with: 1. Set with: 2 }.
    copy := self copyOf: inner , { inner asSet }.
    self assert: copy last size equals: 2.
    self assert: (copy last includesAll: inner)
  ]

  testKeysThatHaveBecomeEqualAreRefused [
    | key set |
    set := Set with: 'a' with: (key := 'b' copy).
    key at: 1 put: $a.
    self should: [ self copyOf: set ] raise: StoreError
  ]

  testWhatCannotBeReadBackIsRefused [
    { [ 1 ]. Account >> #reset. Semaphore new. Smalltalk. Transcript. SortedCollection sortBlock: [ :a :b | a > b ].
      String with: (Character value: 16rD800) }
      do: [ :each | self should: [ ObjectStore encode: each ] raise: StoreError ]
  ]

  testAWeakReferenceBringsNothingIn [
    | kept lost copy |
    kept := Teller new.
    lost := Teller new.
    copy := self copyOf: { kept. WeakReference to: kept. WeakReference to: lost }.
    self assert: { (copy at: 2) value. copy last value } equals: { copy first. nil }
  ]

  testDamageIsNoticed [
    self should: [ ObjectStore decode: ((ObjectStore encode: #(17)) copyReplaceAll: 'i17' with: 'i18') ]
      raise: StoreError
  ]

  testFrames [
    | values |
    values := { -2 / 3. 2 raisedTo: 70. 0.5. 'a'. #(#b $c) }.
    self assert: (WireFormat encode: values) equals: 'a5 q-2 i3 i1180591620717411303424 d0.5 s1:a a2 y1:b c99'.
    self assert: (WireFormat decode: (WireFormat encode: values)) equals: values.
    #('q1 i0' 'q1' 'dx' 'i1e3') do: [ :text | self should: [ WireFormat decode: text ] raise: MarshalError ].
    self should: [ WireFormat encode: Set new ] raise: MarshalError
  ]
]
