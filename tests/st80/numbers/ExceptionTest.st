Error subclass: SelfDescribedError [
  description [ ^'the disk is full' ]
]

TestCase subclass: ExceptionTest [
  | trace |

  setUp [ trace := OrderedCollection new ]

  testTheHandlerRunsBeforeUnwinding [
    [ [ Error signal ] ensure: [ trace add: #cleanup ] ] on: Error do: [ :error | trace add: #handler ].
    self assert: trace asArray equals: #(#handler #cleanup)
  ]

  testReturnAndResume [
    self assert: ([ Warning signal + 1 ] on: Warning do: [ :warning | warning return: 5 ]) equals: 5.
    self assert: ([ Warning signal + 1 ] on: Warning do: [ :warning | warning resume: 5 ]) equals: 6.
    self assert: ([ nil foo + 1 ] on: MessageNotUnderstood do: [ :error | error resume: 5 ]) equals: 6.
    self should: [ [ Error signal ] on: Error do: [ :error | error resume: 5 ] ] raise: IllegalResumeAttempt
  ]

  testRetry [
    self
      assert: ([ trace add: 1. trace size < 3 ifTrue: [ Error signal ]. trace size ]
        on: Error do: [ :error | error retry ])
      equals: 3.
    self assert: ([ Error signal ] on: Error do: [ :error | error retryUsing: [ 7 ] ]) equals: 7
  ]

  testOuterComesBackAndPassDoesNot [
    | run |
    run := [ :action |
      [ [ Notification signal ] on: Notification do: action ] on: Notification do: [ :note | note resume: 1 ] ].
    self assert: (run value: [ :note | note outer + 10 ]) equals: 11.
    self assert: (run value: [ :note | note pass + 10 ]) equals: 1.
    self assert: ([ { Notification signal } ] on: Notification do: [ :note | note pass ]) equals: #(nil)
  ]

  testResignalAsStartsWhereTheFirstWasSignalled [
    self
      assert: ([ [ Notification signal + 1 ] on: ZeroDivide do: [ :error | error resume: 5 ] ]
        on: Notification do: [ :note | note resignalAs: ZeroDivide new ])
      equals: 6
  ]

  testAHandlerIsOutsideItsOwnScope [
    [ [ [ 1 / 0 ] on: Warning do: [ :warning | trace add: #inner ] ]
        on: ZeroDivide do: [ :error | Warning signal ] ]
      on: Warning do: [ :warning | trace add: #outer ].
    self assert: trace asArray equals: #(#outer)
  ]

  testIsNested [
    | ask |
    ask := [ [ Notification signal ] on: Notification do: [ :note | note isNested ] ].
    self deny: ask value.
    self assert: (ask on: Notification do: [ :note | false ])
  ]

  testExceptionSets [
    self assert: (Warning , ZeroDivide , Halt handles: ZeroDivide new).
    self deny: (Warning , ZeroDivide handles: Error new).
    self deny: (Error - ZeroDivide handles: ZeroDivide new).
    self assert: ([ 1 / 0 ] on: Warning do: [ :e | 1 ] on: ZeroDivide do: [ :e | 2 ]) equals: 2
  ]

  testTexts [
    self assert: Error new messageText equals: nil.
    self assert: (self textOf: [ Error signal ]) equals: 'Error'.
    self assert: (self textOf: [ SelfDescribedError signal ]) equals: 'the disk is full'.
    self assert: (self textOf: [ 3 foo ]) equals: 'SmallInteger does not understand #foo'.
    self assert: (self textOf: [ Magnitude new < 1 ])
      equals: 'Magnitude>>< is abstract, and a subclass should have overridden it'.
    self assert: ([ 1 / 0 ] on: Error do: [ :error | error description ])
      equals: 'ZeroDivide: division by zero'
  ]

  testAnExceptionWithoutAHandler [
    self
      should: [ Halt signal ]
      raise: UnhandledError
      withExceptionDo: [ :error | self assert: error exception class equals: Halt ].
    self should: [ Error new return: 1 ] raise: Error
  ]

  testOnlyExceptionsHandle [ self should: [ [ 1 / 0 ] on: 3 do: [ :error | nil ] ] raise: ZeroDivide ]

  testGnuNames [ self should: [ #() at: 1 ] raise: SystemExceptions.IndexOutOfRange ]

  textOf: aBlock [ ^aBlock on: Error do: [ :error | error messageText ] ]
]
