"Runs the suite of every concrete TestCase that the program has defined, and reports on the Transcript."
Object subclass: TestRunner [
  | filter isQuiet brokenCount |

  TestRunner class >> runAll [ ^self new run ]

  initialize [ isQuiet := false ]

  "Runs only the tests whose Class>>selector contains the text."
  only: text [ filter := text ]
  beQuiet [ isQuiet := true ]

  "Answers { passed. failed }. Skipped tests and expected failures count as neither."
  run [
    | suite result failed |
    brokenCount := 0.
    suite := TestSuite new.
    self testClasses do: [ :each |
      self guard: each name , ' class>>suite' do: [ suite addTests: (self testsOf: each) ] ].
    result := TestResult new.
    result onDefectDo: [ :test :exception | self report: exception in: (self nameOf: test) ].
    suite run: result.
    self guard: 'TestResource>>tearDown' do: [ TestResource resetResources: suite resources ].
    failed := result failureCount + result errorCount + brokenCount.
    result skippedCount + result expectedDefectCount > 0 ifTrue: [
      self say: result skippedCount printString , ' skipped, '
        , result expectedDefectCount printString , ' expected failures' ].
    self say: result passedCount printString , ' passed, ' , failed printString , ' failed'.
    ^{ result passedCount. failed }
  ]

  testClasses [
    ^Smalltalk programClasses select: [ :each | (each inheritsFrom: TestCase) and: [ each isAbstract not ] ]
  ]

  testsOf: aClass [
    | tests |
    tests := OrderedCollection new.
    aClass suite allTestsDo: [ :each |
      (filter isNil or: [ filter isEmpty or: [ (self nameOf: each) includesSubstring: filter ] ]) ifTrue: [
        tests add: each ] ].
    ^tests sorted: [ :first :second | first selector <= second selector ]
  ]

  "A fault outside any test counts as one failure, and the run goes on."
  guard: place do: aBlock [
    aBlock on: Error , UnhandledError do: [ :exception |
      brokenCount := brokenCount + 1.
      self report: exception in: place ]
  ]

  nameOf: aTest [ ^aTest class name asString , '>>' , aTest selector ]

  report: exception in: place [
    | text |
    isQuiet ifTrue: [ ^self ].
    text := [ exception description asString ] on: Error do: [ :error | exception class name ].
    self say: place , ': ' , (text collect: [ :each | each isSeparator ifTrue: [ $  ] ifFalse: [ each ] ])
  ]

  say: line [ isQuiet ifFalse: [ Transcript freshLine; nextPutAll: line; cr ] ]
]
