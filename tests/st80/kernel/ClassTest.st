LoggingTestCase subclass: ClassTest [
  testHierarchy [
    self assert: SavingsAccount allSuperclasses asArray equals: { Account. Object }.
    self assert: (Account allSubclasses includes: SavingsAccount).
    self assert: { Account class class. Object class superclass. Account class instanceSide }
      equals: { Metaclass. Class. Account }.
    self assert: { Account name. Account class name } equals: #(#Account 'Account class').
    self assert: (SavingsAccount whichClassIncludesSelector: #balance) equals: Account
  ]

  testVariablesAndShape [
    self assert: SavingsAccount instVarNames equals: #(#term).
    self assert: SavingsAccount allInstVarNames equals: #(#balance #term).
    self assert: ({ Account. Row. Packet } collect: [ :each | { each isVariable. each isBytes } ])
      equals: #((false false) (true false) (true true))
  ]

  testClassPoolIsLive [
    self assert: Account classPool keys equals: #(#Rate).
    [ Account classPool at: #Rate put: 5.
      self assert: SavingsAccount new rate equals: 5 ] ensure: [ Account classVarNamed: #Rate put: 3 ].
    self assert: [ Account classVarNamed: #Fee ] fails: 'Account has no class variable Fee'
  ]

  testNotes [
    self assert: Account category equals: #'Kernel-Fixtures'.
    self assert: Account comment equals: 'Holds money.'
  ]

  testADefinitionReadsBack [
    | class |
    class := (Account << #Drafted slots: { #a. #b }; sharedVariables: { #C }; package: 'Drafts') install.
    self assert: class definition lines equals: #('Account subclass: #Drafted' '	instanceVariableNames: ''a b'''
      '	classVariableNames: ''C''' '	poolDictionaries: ''''' '	category: ''Drafts''').
    self assert: ((Compiler evaluate: class definition) allSlots collect: [ :each | each name ])
      equals: #(#balance #a #b)
  ]

  testCompileAndRemove [
    | class |
    class := Account newSubclass.
    self assert: (class compile: 'double ^balance * 2' classified: 'sums') equals: #double.
    self assert: (class new deposit: 4) double equals: 8.
    self assert: { (class >> #double) sourceCode. (class >> #double) category }
      equals: #('double ^balance * 2' #sums).
    class removeSelector: #double.
    self deny: (class new respondsTo: #double).
    self should: [ class >> #double ] raise: KeyNotFound.
    self should: [ class compile: 'broken ^(' ] raise: Error
  ]

  testMethodsAndPragmas [
    self assert: (Account >> #deposit:) printString equals: 'Account>>#deposit:'.
    self assert: ((Account >> #balance) valueWithReceiver: Account new arguments: #()) equals: 0.
    self assert: ((Account >> #balance) pragmas collect: [ :each | each printString ])
      equals: #('<getter>' '<rank: 2>').
    self
      assert: ((Pragma allNamed: #rank: from: SavingsAccount to: Account sortedByArgument: 1)
        collect: [ :each | each methodSelector ])
      equals: #(#deposit: #balance)
  ]

  testGlobals [
    self assert: (Smalltalk at: #Account) equals: Account.
    self assert: (Smalltalk classNamed: 'Bag class') equals: Bag class.
    self assert: (Smalltalk at: #Passing put: 7) equals: 7.
    self assert: (Compiler evaluate: 'Passing + 1') equals: 8.
    self assert: (Smalltalk removeKey: #Passing) equals: 7.
    self deny: (Smalltalk includesKey: #Passing).
    self assert: [ Compiler evaluate: 'Passing' ] fails: 'Passing is not defined'.
    self should: [ Smalltalk at: #Passing ] raise: KeyNotFound
  ]

  testEvaluateSeesTheReceiver [
    self assert: (Compiler evaluate: '| more | more := 2. balance + more + Rate' for: Account new) equals: 5
  ]

  testAClassSideReadsTheClassicVariables [
    self assert: (Compiler evaluate: '{ name. superclass }' for: SavingsAccount)
      equals: { #SavingsAccount. Account }
  ]

  testThisContext [
    self assert: thisContext printString equals: 'ClassTest>>testThisContext'.
    self assert: self caller equals: #testThisContext
  ]
  caller [ ^thisContext sender method selector ]

  testAWeakReferenceKeepsALiveTarget [
    | kept reference |
    kept := Teller new.
    reference := WeakReference to: kept.
    Smalltalk garbageCollect.
    self assert: reference value == kept.
    self assert: reference deepCopy printString equals: 'a WeakReference(a Teller)'
  ]

  testUpgradeKeepsFieldsAndElements [
    | old packet |
    old := Upgrade replace: 'Object subclass: Parcel [ | tag | <shape: #byte> tag: it [ tag := it ] ]'.
    packet := (old new: 2) tag: 7; at: 2 put: 200; yourself.
    Upgrade replace: 'Object subclass: Parcel [ | extra tag | <shape: #byte>
      parts [ ^{ extra. tag. self at: 2 } ]
      upgradeFrom: old [ extra := (old at: #tag) + 1 ] ]'.
    self assert: (Upgrade isPending: packet).
    self assert: packet parts equals: #(8 7 200).
    self deny: packet class == old
  ]
]
