LoggingTestCase subclass: ObjectTest [
  testPrinting [
    self assert: Object new printString equals: 'an Object'.
    self assert: Teller new displayString equals: 'a Teller'.
    self assert: { nil. true. false. Account. Account class. Smalltalk } printString
      equals: 'an Array(nil true false Account Account class Smalltalk)'.
    self assert: (Teller new printStringLimitedTo: 3) equals: 'a T...'
  ]

  testStoreStringReadsBack [
    | row copy |
    row := (Row new: 2) label: 'it''s'; at: 1 put: #a; at: 2 put: (Account new deposit: -3 / 4); yourself.
    copy := Compiler evaluate: row storeString.
    self assert: { copy class. copy label. copy at: 1. (copy at: 2) balance }
      equals: { Row. 'it''s'. #a. -3 / 4 }
  ]

  testIndexErrorsNameTheCause [
    self assert: [ Teller new at: 1 ] fails: 'a Teller is not indexable'.
    self assert: [ (Row new: 1) at: 'x' ] fails: 'an index must be an integer, not ''x'''.
    self assert: [ #(1) at: (Forwarder to: 1) ] fails: 'an index must be an integer, not a Forwarder'.
    self should: [ (Row new: 1) at: 2 put: 0 ] raise: SubscriptOutOfBounds.
    self assert: [ (Packet new: 1) at: 1 put: 256 ] fails: 'a Packet holds only integers from 0 to 255, not 256'
  ]

  testCopySharesPartsAndDeepCopyDoesNot [
    | shared member copy |
    shared := OrderedCollection with: 1.
    member := Member new.
    member name: shared friends: { member. shared }.
    self assert: member copy name == shared.
    copy := member deepCopy.
    self deny: copy name == shared.
    self assert: copy name equals: shared.
    self assert: copy friends first == copy.
    self assert: copy friends last == copy name
  ]

  testDeepCopyRehashes [
    | copy |
    copy := ((1 to: 8) collect: [ :each | Teller new ]) asSet deepCopy.
    self assert: copy size equals: 8.
    self assert: (copy allSatisfy: [ :each | copy includes: each ])
  ]

  testPerform [
    self assert: (3 perform: #negated) equals: -3.
    self assert: (3 perform: #between:and: with: 1 with: 5).
    self assert: (3 perform: #+ withArguments: #(4)) equals: 7.
    self should: [ 3 perform: #+ ] raise: Error.
    self should: [ 3 perform: #fly ] raise: MessageNotUnderstood.
    self assert: ((MessageSend receiver: 3 selector: #max:) value: 9) equals: 9.
    self assert: (Message selector: #at:put: arguments: #(1 $a)) printString equals: 'at: 1 put: $a'
  ]

  testInstanceVariablesByName [
    | account |
    account := SavingsAccount new.
    self assert: (account instVarNamed: 'term' put: 12) equals: 12.
    self assert: { account term. account instVarNamed: #balance } equals: #(12 0).
    self assert: [ account instVarNamed: 'owner' ] fails: 'SavingsAccount has no instance variable owner'
  ]

  testBecome [
    | first second holder |
    first := Account new.
    second := 'text' copy.
    holder := { first. second }.
    first become: second.
    self assert: (holder collect: [ :each | each class ]) equals: { String. Account }.
    4.5 become: holder last.
    self assert: holder last equals: 4.5
  ]

  testUUID [
    | uuid |
    uuid := UUID new.
    self deny: uuid = UUID new.
    self assert: ('########-####-4###-####-############' match: uuid asString).
    self assert: (UUID fromString: uuid asString) equals: uuid
  ]

  testCaseOf [
    self assert: (2 caseOf: { [ 1 ] -> [ #one ]. [ 1 + 1 ] -> [ #two ] }) equals: #two.
    self assert: (3 caseOf: { [ 1 ] -> [ #one ] } otherwise: [ #many ]) equals: #many.
    self assert: [ 3 caseOf: #() ] fails: 'no case for 3'
  ]

  update: aspect [ self note: aspect ]

  testDependents [
    { Teller new. Model new } do: [ :subject |
      subject addDependent: self; addDependent: self; changed: #first; changed: #second with: 2.
      subject removeDependent: self; changed: #third.
      self assertNoted: #(#first #second).
      self assert: subject dependents isEmpty ]
  ]

  testAnnouncer [
    | announcer special |
    announcer := Announcer new.
    special := Announcement newSubclass.
    announcer when: Announcement do: [ self note: #any ].
    announcer when: special do: [ :news | self note: news class == special ] for: self.
    announcer announce: Announcement; announce: special new; unsubscribe: self; announce: special.
    self assertNoted: #(#any #any true #any)
  ]
]
