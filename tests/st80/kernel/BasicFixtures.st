"Ordinary classes, for the tests in this folder to look into and to change."

Object subclass: Account [
  | balance |
  <category: 'Kernel-Fixtures'>
  <comment: 'Holds money.'>
  Rate := 3.

  initialize [ balance := 0 ]
  balance [ <getter> <rank: 2> ^balance ]
  deposit: amount [ <rank: 1> balance := balance + amount ]
  withdraw: amount [
    amount > balance ifTrue: [ ^self error: 'insufficient funds' ].
    self deposit: amount negated
  ]
  "Lets other processes run at the worst moment."
  slowlyDeposit: amount [
    | old |
    old := balance.
    Processor yield.
    balance := old + amount
  ]
  reset [ balance := 0 ]
  rate [ ^Rate ]
]

Account subclass: SavingsAccount [
  | term |
  term [ ^term ]
]

Object subclass: Teller [
  pay: amount from: account [ account withdraw: amount ]
]

Object subclass: Member [
  | name friends |
  name [ ^name ]
  friends [ ^friends ]
  name: aString friends: aCollection [ name := aString. friends := aCollection ]
]

Object subclass: Packet [
  | label |
  <shape: #byte>
  label [ ^label ]
  label: anObject [ label := anObject ]
]

Object subclass: Row [
  | label |
  <shape: #pointer>
  label [ ^label ]
  label: anObject [ label := anObject ]
]

Object subclass: Recurrence [
  | steps |
  initialize [ steps := 0 ]
  steps [ ^steps ]
  echo: anObject [ steps := steps + 1. ^anObject copy ]
  fibonacci: n [
    steps := steps + 1.
    ^n < 2 ifTrue: [ n ] ifFalse: [ (self fibonacci: n - 1) + (self fibonacci: n - 2) ]
  ]
]

AtomicObject subclass: Turnstile [
  | count |
  initialize [ count := 0 ]
  count [ ^count ]
  evaluate: aBlock [ ^aBlock value ]
  admit [
    | old |
    old := count.
    Processor yield.
    count := old + 1
  ]
]

AtomicObject subclass: Pigeonhole [
  | item |
  Pigeonhole class >> newLock [ ^Monitor new ]
  put: anObject [ atomicLock waitUntil: [ item isNil ]. item := anObject ]
  take [
    | taken |
    atomicLock waitUntil: [ item notNil ].
    taken := item.
    item := nil.
    ^taken
  ]
]

TestCase subclass: LoggingTestCase [
  | log |
  LoggingTestCase class >> isAbstract [ ^self == LoggingTestCase ]

  setUp [ log := OrderedCollection new ]
  note: anObject [ log add: anObject ]

  "Checks what has been noted since the last check."
  assertNoted: expected [
    self assert: log asArray equals: expected.
    log := OrderedCollection new
  ]

  assert: aBlock fails: text [
    self assert: ([ aBlock value. #noError ] on: Error do: [ :error | error messageText ]) equals: text
  ]
]
