Object subclass: CountingDispatcher [
  | count |
  initialize [ count := 0 ]
  count [ ^count ]
  dispatchMessage: aMessage [ count := count + 1. ^super dispatchMessage: aMessage ]
]

ProtoObject subclass: SelectorEcho [
  doesNotUnderstand: aMessage [ ^aMessage selector ]
]

nil subclass: Orphan [
  own [ ^#own ]
  dispatchMessage: aMessage [ ^aMessage arguments ]
]

"Interception, proxies and metaobjects: what the examples in examples/reflection show in SOM."
LoggingTestCase subclass: InterceptionTest [
  testDispatchingClass [
    | dispatcher |
    dispatcher := CountingDispatcher new.
    dispatcher yourself; hash.
    self assert: (dispatcher perform: #count withArguments: #()) equals: 2
  ]

  testParentlessClasses [
    self assert: SelectorEcho new printString equals: #printString.
    self assert: { Orphan new own. Orphan new at: 1 put: 2 } equals: #(#own #(1 2))
  ]

  testEncapsulator [
    | account |
    account := Encapsulator
      on: Account new
      before: [ :message | self note: message selector ]
      after: [ :message :result | self note: #after. result ].
    self assert: (account deposit: 10; withdraw: 3) == account.
    self assert: account balance equals: 7.
    self assertNoted: #(#deposit: #after #withdraw: #after #balance #after)
  ]

  testRestrictedView [
    | view |
    view := RestrictedView on: Account new allowing: #(#deposit:).
    self assert: [ (view deposit: 1) balance ] fails: 'this view does not allow #balance'.
    self assert: (Set with: view) printString equals: 'a Set(a RestrictedView)'.
    RestrictedView revoke: view.
    self should: [ view deposit: 1 ] raise: AccessDenied
  ]

  testProtocolAdapter [
    | stack |
    stack := ProtocolAdapter on: OrderedCollection new mapping: {
      #push:. #addLast:. #pop. #removeLast. #peek:. [ :all :depth | all at: all size - depth ] }.
    stack push: 1; push: 2; push: 3.
    self assert: { stack pop. stack peek: 1. stack size } equals: #(3 1 2)
  ]

  testForwarderAndComposite [
    | savings spare current both |
    savings := Account new deposit: 100.
    spare := Account new deposit: 5.
    current := Forwarder to: savings.
    self note: current balance; note: (Forwarder redirect: current to: spare) balance.
    both := Composite of: { Member new name: 'joint' friends: #(). savings. spare. #(7 8) }.
    self note: both name; note: both balance; note: (both respondsTo: #fly);
      note: both size; note: (both at: 2).
    self assertNoted: #(100 5 'joint' 100 false 2 8)
  ]

  testMetaobjectsComeOffInAnyOrder [
    | overdraft bonus account |
    overdraft := Metaobject new compile: 'withdraw: amount balance := balance - amount'.
    bonus := Metaobject new compile: 'deposit: amount [ super deposit: amount + (1 / 2) ]'.
    account := bonus attachTo: (overdraft attachTo: Account new).
    self assert: (account deposit: 10; withdraw: 50; balance) equals: -79 / 2.
    self assert: account printString equals: 'an Account'.
    overdraft detachFrom: account.
    self assert: [ account withdraw: 1 ] fails: 'insufficient funds'.
    self assert: (bonus detachFrom: account) class == Account
  ]

  testMetaobjectOnACollection [
    | trace numbers |
    trace := MessageTrace new only: #(#at:put:).
    numbers := trace attachTo: (Array new: 1).
    numbers at: 1 put: 2 / 3.
    self assert: trace lines equals: #('an Array at: 1 put: 2/3' '^ 2/3').
    self assert: numbers equals: { 2 / 3 }.
    self deny: (trace isAttachedTo: (numbers collect: [ :each | each ]))
  ]

  testAdvice [
    | class advised account |
    class := Account newSubclass.
    advised := (Advice new before: [ :receiver :message | message argument: message argument asNumber ])
      installIn: class at: #deposit:.
    account := class new deposit: '12'.
    advised remove.
    self assert: class selectors isEmpty.
    (Advice new only: #(#balance); after: [ :receiver :message :result | result * 100 ]) attachTo: account.
    self assert: account balance equals: 1200
  ]

  testTrace [
    | trace account |
    trace := MessageTrace new.
    account := trace attachTo: (Account new deposit: 10).
    account withdraw: 4.
    (trace detachFrom: account) deposit: 1.
    self assert: trace lines
      equals: #('an Account withdraw: 4' '  an Account deposit: -4' '  ^ an Account' '^ an Account').
    self assert: (trace countOf: #deposit:) equals: 1
  ]

  testCache [
    | cached |
    cached := (ResultCache of: #(#fibonacci:)) attachTo: Recurrence new.
    self assert: { cached fibonacci: 10. cached steps } equals: #(55 11)
  ]

  testCacheMatchesByValue [
    | cached text |
    cached := (ResultCache of: #(#echo:)) attachTo: Recurrence new.
    2 timesRepeat: [ cached echo: 1 / 3; echo: (2 raisedTo: 70); echo: 'abc' copy ].
    self assert: cached steps equals: 3.
    cached echo: (text := 'old' copy).
    self assert: (cached echo: (text at: 1 put: $b; yourself)) equals: 'bld'
  ]

  testSenderGuard [
    | account |
    account := (SenderGuard new allow: #(#withdraw:) fromClass: Teller; makePrivate: #(#reset))
      attachTo: (Account new deposit: 20).
    Teller new pay: 5 from: account.
    self assert: [ account withdraw: 5 ] fails: 'InterceptionTest may not send #withdraw: to an Account'.
    self should: [ account perform: #withdraw: with: 5 ] raise: AccessDenied.
    self should: [ account reset ] raise: AccessDenied.
    self assert: account balance equals: 15
  ]

  testActiveVariableAndFieldWatch [
    | volume watch account |
    volume := ActiveVariable holding: 5.
    volume onWrite: [ :proposed | proposed min: 10 ]; onChange: [ :old :new | self note: old -> new ].
    volume value: 7; value: 99; value: 11.
    watch := FieldWatch on: #balance do: [ :object :old :new | self note: old -> new ].
    account := watch attachTo: Account new.
    account deposit: 30; withdraw: 5.
    (watch detachFrom: account) deposit: 1.
    self assertNoted: { 5 -> 7. 7 -> 10. 0 -> 30. 30 -> 25 }
  ]

  testPrototypes [
    | animal dog puppy |
    animal := Prototype new slot: #sound put: 'silence'; compile: 'speak ^''I say '' , self sound'.
    dog := animal newChild sound: 'woof'.
    puppy := dog newChild compile: 'speak ^(self resend: #speak arguments: #() above: Holder) , ''!'''.
    self note: puppy speak; note: (puppy parent: animal) speak;
      note: (dog copy sound: 'yap'; speak); note: dog speak.
    animal compile: 'printOn: aStream aStream nextPutAll: self sound'; slot: #size put: 4.
    self note: { dog } printString; note: dog size.
    self assertNoted: #('I say woof!' 'I say silence!' 'I say yap' 'I say woof' 'an Array(woof)' 4)
  ]

  testDynamicObject [
    | book |
    book := DynamicObject new title: 'Flatland'; pages: 96; yourself.
    self assert: (book copy pages: 1; size: #octavo; size) equals: #octavo.
    book fieldsDo: [ :name :value | self note: name -> value ].
    self assertNoted: { #title -> 'Flatland'. #pages -> 96 }.
    self should: [ book removeField: #pages; pages ] raise: MessageNotUnderstood
  ]

  testLookupRoutineIsAskedOnce [
    | class account |
    class := Account newSubclass.
    account := class new.
    class lookupRoutine: [ :receiverClass :selector |
      self note: selector.
      receiverClass lookup: (selector == #credit: ifTrue: [ #deposit: ] ifFalse: [ selector ]) ].
    3 timesRepeat: [ account credit: 5 ].
    self assert: account balance equals: 15.
    class invalidateLookups.
    account credit: 5.
    self assertNoted: #(#credit: #balance #credit:)
  ]
]
