"The assertions that tests and their resources can make. A condition or a description may be a block."
Object subclass: TestAsserter [
  TestAsserter class >> assert: condition description: text [
    self basicNew assert: condition description: text
  ]

  signalFailure: text [ <hidden> ^TestResult failure signal: text ]
  fail [ ^self fail: 'Test failed' ]
  fail: text [ ^self assert: false description: text ]
  skip [ ^self skip: '' ]
  skip: reason [ ^TestSkipped signal: reason ]
  skipUnless: condition [ condition value ifFalse: [ self skip ] ]
  classForTestResult [ ^TestResult ]
  defaultTestError [ ^TestResult error ]
  defaultTestFailure [ ^TestResult failure ]

  assert: condition [ self assert: condition description: 'Assertion failed' ]
  assert: condition description: text [ condition value ifFalse: [ self signalFailure: text value ] ]
  assert: condition description: text resumable: isResumable [
    isResumable ifFalse: [ ^self assert: condition description: text ].
    condition value ifFalse: [ ResumableTestFailure signal: text value ]
  ]
  deny: condition [ self deny: condition description: 'Denial failed' ]
  deny: condition description: text [ self assert: condition value not description: text ]
  deny: condition description: text resumable: isResumable [
    self assert: condition value not description: text resumable: isResumable
  ]
  should: aBlock [ self assert: aBlock value ]
  should: aBlock description: text [ self assert: aBlock value description: text ]
  shouldnt: aBlock [ self deny: aBlock value ]
  shouldnt: aBlock description: text [ self deny: aBlock value description: text ]

  assert: actual equals: expected [
    self assert: actual = expected description: [ self comparingStringBetween: actual and: expected ]
  ]
  assert: actual equals: expected description: text [ self assert: actual = expected description: text ]
  deny: actual equals: expected [ self check: actual ~= expected got: actual but: 'not ' expected: expected ]
  assert: actual identicalTo: expected [
    self check: expected == actual got: actual but: 'the very object ' expected: expected
  ]
  deny: actual identicalTo: expected [
    self check: expected ~~ actual got: actual but: 'another object than ' expected: expected
  ]
  assert: actual closeTo: expected [
    self check: (actual closeTo: expected) got: actual but: 'about ' expected: expected
  ]
  assert: actual closeTo: expected precision: tolerance [
    self check: (actual closeTo: expected precision: tolerance) got: actual but: 'about ' expected: expected
  ]
  deny: actual closeTo: expected [
    self check: (actual closeTo: expected) not got: actual but: 'something far from ' expected: expected
  ]
  assert: actual isKindOf: aClass [
    self check: (actual isKindOf: aClass) got: actual but: 'a kind of ' expected: aClass
  ]
  assertEmpty: aCollection [ self check: aCollection isEmpty got: aCollection but: 'a size of ' expected: 0 ]
  denyEmpty: aCollection [
    self check: aCollection isEmpty not got: aCollection but: 'a size above ' expected: 0
  ]
  assertCollection: actual equals: expected [ self assert: actual equals: expected ]
  denyCollection: actual equals: expected [ self deny: actual equals: expected ]
  assertCollection: actual hasSameElements: expected [
    self
      check: (self is: actual likeInElements: expected)
      got: actual
      but: 'the elements of '
      expected: expected
  ]
  denyCollection: actual hasSameElements: expected [
    self
      check: (self is: actual likeInElements: expected) not
      got: actual
      but: 'other elements than '
      expected: expected
  ]
  assert: actual hasSameElements: expected [ self assertCollection: actual hasSameElements: expected ]
  assertCollection: actual includesAll: expected [
    self check: (actual includesAll: expected) got: actual but: 'all of ' expected: expected
  ]
  assertCollection: actual includesAny: expected [
    self
      check: (expected anySatisfy: [ :each | actual includes: each ])
      got: actual
      but: 'any of '
      expected: expected
  ]
  denyCollection: actual includesAll: expected [
    self check: (actual includesAll: expected) not got: actual but: 'not all of ' expected: expected
  ]
  denyCollection: actual includesAny: expected [
    self
      check: (expected noneSatisfy: [ :each | actual includes: each ])
      got: actual
      but: 'none of '
      expected: expected
  ]

  should: aBlock raise: selector [ self should: aBlock raise: selector withExceptionDo: [ :exception | ] ]
  should: aBlock raise: selector description: text [
    self assert: (self executeShould: aBlock inScopeOf: selector) description: text
  ]
  should: aBlock raise: selector withExceptionDo: check [
    aBlock on: selector do: [ :exception | check cull: exception. ^self ].
    self fail: 'expected ' , selector printString , ' to be signalled'
  ]
  should: aBlock raise: selector whoseDescriptionIncludes: part description: text [
    self should: aBlock raise: selector withExceptionDo: [ :exception |
      self assert: (exception description includesSubstring: part) description: text ]
  ]
  should: aBlock raise: selector whoseDescriptionDoesNotInclude: part description: text [
    self should: aBlock raise: selector withExceptionDo: [ :exception |
      self deny: (exception description includesSubstring: part) description: text ]
  ]
  shouldnt: aBlock raise: selector [
    (self exceptionFrom: aBlock among: selector) ifNotNil: [ :exception |
      self fail: 'unexpected ' , exception description ]
  ]
  shouldnt: aBlock raise: selector description: text [
    self deny: (self executeShould: aBlock inScopeOf: selector) description: text
  ]
  shouldnt: aBlock raise: selector whoseDescriptionIncludes: part description: text [
    (self exceptionFrom: aBlock among: selector) ifNotNil: [ :exception |
      self deny: (exception description includesSubstring: part) description: text ]
  ]
  shouldFix: aBlock [ self should: aBlock raise: Exception ]
  should: aBlock notTakeMoreThan: aDuration [
    self assert: aBlock timeToRun <= aDuration description: [ 'took longer than ' , aDuration printString ]
  ]
  should: aBlock notTakeMoreThanMilliseconds: count [
    self should: aBlock notTakeMoreThan: count milliSeconds
  ]
  executeShould: aBlock inScopeOf: selector [ ^(self exceptionFrom: aBlock among: selector) notNil ]

  exceptionFrom: aBlock among: selector [ ^[ aBlock value. nil ] on: selector do: [ :exception | exception ] ]
  is: actual likeInElements: expected [
    ^(actual includesAll: expected) and: [ expected includesAll: actual ]
  ]
  comparingStringBetween: actual and: expected [ ^self got: actual but: '' expected: expected ]
  check: holds got: actual but: relation expected: expected [
    self assert: holds description: [ self got: actual but: relation expected: expected ]
  ]
  got: actual but: relation expected: expected [
    ^'got ' , (actual printStringLimitedTo: 200)
      , ' but expected ' , relation , (expected printStringLimitedTo: 200)
  ]

  deny: actual closeTo: expected precision: tolerance [
    self deny: (actual closeTo: expected precision: tolerance) description: [
      self got: actual but: 'something far from ' expected: expected ]
  ]
  should: aBlock raise: selector withMessageText: text [
    self should: aBlock raise: selector withExceptionDo: [ :exception |
      self assert: exception messageText equals: text ]
  ]
  skipOnPharoCITestingEnvironment [ ^self ]

  "Cuis's spellings"
  assert: actual isCloseTo: expected [ self assert: actual closeTo: expected ]
  assert: collection includes: element [ self check: (collection includes: element) got: collection but: 'it to include ' expected: element ]
  should: aBlock raise: selector withExceptionDo: check description: text [ self should: aBlock raise: selector withExceptionDo: check ]
  shouldFail: aBlock [ self should: aBlock raise: Error ]
  shouldntFail: aBlock [ self shouldnt: aBlock raise: Error ]
]
