"What follows Pharo, where GNU Smalltalk differs or has nothing."
CollectionTestCase subclass: PharoCollectionTest [
  testPrinting [
    self assert: #(1 $a 'b' #(c)) printString equals: '#(1 $a ''b'' #(#c))'.
    self assert: #(1 2) asOrderedCollection printString equals: 'an OrderedCollection(1 2)'.
    self assert: (1 to: 5 by: 2) printString equals: '(1 to: 5 by: 2)'.
    self assert: #[1 2] printString equals: '#[1 2]'.
    self assert: { #b -> 2. #a -> 1 } asDictionary printString equals: 'a Dictionary(#a->1 #b->2 )'.
    self assert: Character cr printString equals: 'Character cr'
  ]
  testTheOrderOfTies [
    | words |
    words := #('bb' 'a' 'aa' 'c' 'cc' 'b').
    self assert: (words sorted: [ :a :b | a size < b size ]) equals: #('b' 'c' 'a' 'cc' 'aa' 'bb').
    { [ :a :b | a size <= b size ]. #size ascending } do: [ :order |
      self assert: (words sorted: order) equals: #('a' 'c' 'b' 'bb' 'aa' 'cc') ].
    self assert: (words sorted: #size descending , #yourself ascending) equals: #('aa' 'bb' 'cc' 'a' 'b' 'c')
  ]
  testSummaries [
    self assert: (#(1 2 3 4) groupedBy: #even) associations equals: { false -> #(1 3). true -> #(2 4) }.
    self assert: (#(1 2) flatCollect: [ :n | { n. n } ]) equals: #(1 1 2 2).
    self assert: #(1 (2 (3)) 'ab') flattened equals: #(1 2 3 'ab').
    self assert: (#(3 -5 4) detectMax: #abs) equals: -5.
    self assert: #(4 1 3 2) median equals: 5 / 2.
    self assert: 10 * #(1 2) + #(3 4) equals: #(13 24).
    self should: [ #() max ] raise: CollectionIsEmpty
  ]
  testChangingWhileEnumeratingItself [
    | list |
    list := OrderedCollection with: 1 with: 2.
    self assert: (list addAll: list; yourself) holds: #(1 2 1 2).
    self assert: (list replaceFrom: 2 to: 4 with: list startingAt: 1) holds: #(1 1 2 1).
    self assert: (list removeAll: list; isEmpty)
  ]
  testQueueReusesItsRoom [
    | queue |
    queue := OrderedCollection new.
    1 to: 300 do: [ :n | queue addLast: n. queue size > 3 ifTrue: [ queue removeFirst ] ].
    self assert: queue capacity < 20
  ]
  testNilInASet [
    | set |
    set := Set with: nil with: 1 with: nil.
    self assert: (set count: #isNil) equals: 1.
    self assert: (set remove: nil; asArray) equals: #(1)
  ]
  testOrderedDictionary [
    | table |
    table := OrderedDictionary new.
    #(c a b) do: [ :key | table at: key put: 1 ].
    table removeKey: #c; at: #c put: 2; at: #a put: 3.
    table copy at: #a put: 0.
    self assert: table associations equals: { #a -> 3. #b -> 1. #c -> 2 }.
    self should: [ table at: #d ] raise: KeyNotFound
  ]
  testPluggableSet [
    | set |
    set := PluggableSet new hashBlock: #size; equalBlock: #sameAs:; yourself.
    self assert: (set addAll: #('a' 'A' 'b'); size) equals: 2
  ]
  testHeap [
    | numbers heap |
    numbers := self numbers: 40 below: 30.
    heap := Heap withAll: numbers.
    heap remove: numbers first.
    self assert: (numbers allButFirst collect: [ :each | heap removeFirst ]) equals: numbers allButFirst sorted
  ]
  testLinkedListAndStack [
    | list stack |
    list := LinkedList withAll: #(1 2 3 4).
    list add: 0 before: 1; removeLast; add: 5; removeAllSuchThat: [ :n | n between: 1 and: 2 ].
    list copy removeFirst.
    self assert: list holds: #(0 3 5).
    stack := Stack new push: 1; push: 2; yourself.
    self assert: { stack pop. stack top. stack size } equals: #(2 1 1)
  ]
  testArrangements [
    | seen |
    seen := Set new.
    'abc' permutationsDo: [ :each | seen add: each copy ].
    'abc' combinations: 2 atATimeDo: [ :each | seen add: (String withAll: each) ].
    self assert: seen holdsInAnyOrder: #('ab' 'ac' 'bc' 'abc' 'acb' 'bac' 'bca' 'cab' 'cba')
  ]
  testTablesAndNumberArrays [
    self assert: (Array2D rows: 2 columns: 3 tabulate: [ :r :c | r * 10 + c ]) transposed
      holds: #(11 21 12 22 13 23).
    self should: [ (Array2D new: 2) at: 1 at: 3 ] raise: SubscriptOutOfBounds.
    self should: [ WordArray with: -1 ] raise: Error
  ]
  testWeakKeys [
    | table kept probe |
    table := WeakKeyDictionary new.
    kept := Object new.
    table at: kept put: 1.
    probe := WeakReference to: Object new.
    (1 to: 20) do: [ :n | table at: Object new put: n ].
    Smalltalk garbageCollect.
    "The collector `none` frees nothing."
    self assert: table size < 3 equals: probe value isNil.
    self assert: (table at: kept) equals: 1
  ]
  testBulkOperationsOnManyElements [
    | list set |
    list := (1 to: 40) asOrderedCollection , (1 to: 40).
    self assert: (list removeAll: (3 to: 40); first: 4) holds: #(1 2 1 2).
    self should: [ list removeAll: (1 to: 41) ] raise: NotFound.
    self assert: ((1 to: 40) asArray difference: (2 to: 50) asArray) equals: #(1).
    set := (1 to: 100) asSet.
    self assert: ((1 to: 100) collect: [ :each | set remove: set anyOne ]) sum equals: 5050
  ]
  testSpacedKeysDoNotCluster [
    { 1. 1024. 2147483647. 1 << 32. 1 << 50 } do: [ :spacing | | set |
      set := (1 to: 150) collect: [ :n | n * spacing ] into: Set new.
      self assert: ((set array groupByRuns: #notNil) max: #size) < 75 ]
  ]
  testBinarySearch [
    self assert: (#(1 3 5) findBinary: [ :each | 5 - each ]) equals: 5.
    self assert: (#(1 3 5) findBinaryIndex: [ :each | 4 - each ] ifNone: [ :a :b | { a. b } ]) equals: #(2 3)
  ]
  testWrongRanges [
    self should: [ #(1 2) first: -1 ] raise: SubscriptOutOfBounds.
    self should: [ #(1 2) copy replaceFrom: 3 to: 1 withObject: 0 ] raise: SubscriptOutOfBounds.
    self should: [ #(1 2) readStream next: -1 ] raise: Error
  ]
]
