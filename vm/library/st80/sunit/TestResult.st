"Runs tests and sorts them by outcome. A failure is a false assertion; an error is any other fault."
Object subclass: TestResult [
  | passed failures errors skipped expectedDefects defectAction |

  TestResult class >> failure [ ^TestFailure ]
  TestResult class >> resumableFailure [ ^ResumableTestFailure ]
  TestResult class >> skip [ ^TestSkipped ]
  TestResult class >> error [ ^Error ]
  TestResult class >> exError [ ^Error ]
  TestResult class >> signalFailureWith: text [ ^self failure signal: text ]
  TestResult class >> signalErrorWith: text [ ^self error signal: text ]

  initialize [
    passed := OrderedCollection new.
    failures := OrderedCollection new.
    errors := OrderedCollection new.
    skipped := OrderedCollection new.
    expectedDefects := OrderedCollection new
  ]

  "The block is given each test that fails or errs, and why."
  onDefectDo: aBlock [ defectAction := aBlock ]

  runCase: aTest [
    | shouldPass exception |
    shouldPass := true.
    exception := [ shouldPass := aTest shouldPass. aTest runCase. nil ]
      on: TestFailure , TestSkipped , Error , UnhandledError
      do: [ :signalled | signalled ].
    (exception isKindOf: TestSkipped) ifTrue: [ ^skipped add: aTest ].
    shouldPass ifFalse: [
      exception ifNotNil: [ ^expectedDefects add: aTest ].
      exception := TestFailure new messageText: 'passed, but was expected to fail' ].
    exception ifNil: [ ^passed add: aTest ].
    ((exception isKindOf: TestFailure) ifTrue: [ failures ] ifFalse: [ errors ]) add: aTest.
    defectAction ifNotNil: [ defectAction value: aTest value: exception ]
  ]

  passed [ ^passed ]
  failures [ ^failures ]
  errors [ ^errors ]
  skipped [ ^skipped ]
  expectedDefects [ ^expectedDefects ]
  defects [ ^errors , failures ]
  tests [ ^passed , expectedDefects , failures , errors ]

  passedCount [ ^passed size ]
  correctCount [ ^self passedCount ]
  failureCount [ ^failures size ]
  errorCount [ ^errors size ]
  skippedCount [ ^skipped size ]
  expectedDefectCount [ ^expectedDefects size ]
  runCount [ ^self passedCount + self expectedDefectCount + self failureCount + self errorCount ]

  hasErrors [ ^errors notEmpty ]
  hasFailures [ ^failures notEmpty ]
  hasPassed [ ^(self hasErrors or: [ self hasFailures ]) not ]
  isPassed: aTest [ ^passed includes: aTest ]
  isFailure: aTest [ ^failures includes: aTest ]
  isError: aTest [ ^errors includes: aTest ]

  printOn: aStream [
    aStream
      print: self runCount; nextPutAll: ' ran, ';
      print: self passedCount; nextPutAll: ' passed, ';
      print: self skippedCount; nextPutAll: ' skipped, ';
      print: self expectedDefectCount; nextPutAll: ' expected failures, ';
      print: self failureCount; nextPutAll: ' failures, ';
      print: self errorCount; nextPutAll: ' errors'
  ]
]
