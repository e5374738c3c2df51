"Atomic objects, monitors, futures, actors and vats: what the examples in examples/reflection show in SOM."
LoggingTestCase subclass: ConcurrentObjectTest [
  inThreeProcesses: aBlock [
    | done |
    done := Semaphore new.
    3 timesRepeat: [ [ aBlock value. done signal ] fork ].
    3 timesRepeat: [ done wait ]
  ]

  testAtomicObject [
    | turnstile |
    turnstile := Turnstile new.
    self inThreeProcesses: [ turnstile admit; admit ].
    self assert: turnstile count equals: 6
  ]

  testMonitorLosesNoDeposit [
    { Account new. Monitor on: Account new } do: [ :account |
      self inThreeProcesses: [ account slowlyDeposit: 10 ].
      self note: account balance ].
    self assertNoted: #(10 30)
  ]

  testMethodsWaitInAMonitor [
    | hole |
    hole := Pigeonhole new.
    [ #(#one #two #three) do: [ :word | hole put: word ] ] fork.
    3 timesRepeat: [ self note: hole take ].
    self assertNoted: #(#one #two #three)
  ]

  testFutures [
    | sum product |
    sum := Future promising: [ self note: #adding. 2 + 2 ].
    self note: #promised; note: sum + 1; note: 10 * (Future valueOf: sum); note: { sum } printString.
    product := Future becoming: [ 6 * 7 ].
    self note: product printString; note: product == 42.
    self assertNoted: #(#promised #adding 5 40 '#(4)' '42' true)
  ]

  testAFutureAsAnArgument [ self assert: 3 + (Future promising: [ 1 / 2 ]) equals: 7 / 2 ]

  testAFutureRaisesItsErrorInEachUser [
    | broken |
    broken := Future promising: [ Account new withdraw: 1 ].
    2 timesRepeat: [ self assert: [ broken balance ] fails: 'insufficient funds' ]
  ]

  testPromise [
    | promise |
    promise := Promise new.
    self deny: (Future isSettled: promise future).
    promise whenSettled: [ :value | self note: value ]; resolve: 'abc'.
    self note: promise future size.
    self assertNoted: #('abc' 3)
  ]

  testActor [
    | account refusal |
    account := Actor on: Account new.
    3 timesRepeat: [ account slowlyDeposit: 10 ].
    refusal := account withdraw: 100.
    self assert: (Future valueOf: account balance) equals: 30.
    self assert: [ Future valueOf: refusal ] fails: 'insufficient funds'.
    self assert: { account } printString equals: 'an Array(an Actor)'
  ]

  testAVatUpgradesBetweenTurns [
    | vat purse balance |
    Smalltalk removeKey: #Purse ifAbsent: [ nil ].
    vat := Vat new.
    purse := (vat upgrade: 'Account subclass: Purse [ ]') new.
    balance := (vat referenceTo: purse) deposit: 3; deposit: 4; balance.
    vat runTurn.
    self assert: vat state deliveries printString equals: 'an Array(#deposit: to a Purse #balance to a Purse)'.
    self assert: (vat state referencesOf: purse) equals: #(3).
    vat upgrade: 'Object subclass: Purse [ | cents |
      balance [ ^cents printString , '' cents'' ]
      deposit: amount [ cents := cents + (amount * 100) ]
      upgradeFrom: old [ cents := (old at: #balance) * 100 ] ]'.
    self assert: (Upgrade isPending: purse).
    vat run.
    self assert: (Future valueOf: balance) equals: '700 cents'
  ]
]
