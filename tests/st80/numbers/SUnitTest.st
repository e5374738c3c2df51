TestResource subclass: CountedResource [
  Events := nil.
  CountedResource class >> events [ ^Events ifNil: [ Events := OrderedCollection new ] ]
  setUp [ self class events add: #setUp ]
  tearDown [ self class events add: #tearDown ]
]

"Has one case of each outcome. Their names keep TestRunner from finding them."
TestCase subclass: Specimen [
  Specimen class >> resources [ ^{ CountedResource } ]
  expectedFailures [ ^#(#knownDefect #mendedDefect) ]
  tearDown [ CountedResource events add: testSelector ]
  passes [ self assert: 1 equals: 1 ]
  fails [ [ self assert: 1 equals: 2 ] on: Error do: [ :error | nil ] ]
  errs [ nil foo ]
  halts [ self halt ]
  skips [ self skip. self fail ]
  knownDefect [ self fail ]
  mendedDefect [ ^self ]
  markedDefect [ <expectedFailure> self fail ]
]

TestCase subclass: AbstractInheritanceTest [
  AbstractInheritanceTest class >> isAbstract [ ^self == AbstractInheritanceTest ]
  testRunsOnlyInASubclass [ self deny: self class isAbstract ]
]

AbstractInheritanceTest subclass: HeirTest [
  testInheritsFromAnAbstractClass [
    self assert: (self class allTestSelectors includes: #testRunsOnlyInASubclass)
  ]
]

HeirTest subclass: IndependentHeirTest [
  testInheritsNothingFromAConcreteClass [ self assert: self class allTestSelectors equals: { testSelector } ]
]

ParametrizedTestCase subclass: MatrixTest [
  | base digit |

  MatrixTest class >> testParameters [
    ^ParametrizedTestMatrix new
      forSelector: #base addOptions: #(2 16);
      forSelector: #digit addOptions: { 0. [ 1 ] };
      addCase: { #base -> 8. #digit -> 7 };
      yourself
  ]

  base: anInteger [ base := anInteger ]
  digit: anInteger [ digit := anInteger ]
  testParametersAreSet [ self assert: digit < base ]
]

TestCase subclass: SUnitTest [
  resultOf: selectors [ CountedResource events removeAll. ^(Specimen buildSuiteFromMethods: selectors) run ]

  testOutcomes [
    | result |
    result := self resultOf: #(#passes #fails #errs #halts #skips #knownDefect #mendedDefect #markedDefect).
    self
      assert: ({ result passed. result failures. result errors. result skipped. result expectedDefects }
        collect: [ :tests | tests asArray collect: [ :each | each selector ] ])
      equals: #((#passes) (#fails #mendedDefect) (#errs #halts) (#skips) (#knownDefect #markedDefect)).
    self deny: result hasPassed
  ]

  testAResourceSpansTheSuiteAndTearDownAlwaysRuns [
    self resultOf: #(#passes #errs).
    self assert: CountedResource events asArray equals: #(#setUp #passes #errs #tearDown)
  ]

  testEveryAssertionCanFail [
    { [ self assert: false ]. [ self deny: [ true ] ]. [ self deny: 1 equals: 1 ].
      [ self assert: 'a' copy identicalTo: 'a' ].
      [ self assert: 1.0 closeTo: 1.1 ]. [ self assertEmpty: #(1) ]. [ self denyEmpty: #() ].
      [ self assertCollection: #(1) hasSameElements: #(1 2) ]. [ self should: [ 1 ] raise: Error ].
      [ self shouldnt: [ 1 / 0 ] raise: Error ].
      [ self should: [ 1 / 0 ] raise: Error withExceptionDo: [ :error | self fail ] ] }
      do: [ :each |
        (self executeShould: each inScopeOf: TestFailure) ifFalse: [ self error: 'an assertion held' ] ]
  ]

  testAMatrixRunsEveryCombination [ self assert: MatrixTest suite run passedCount equals: 5 ]

  testTheRunnerFilters [
    self assert: (TestRunner new only: 'HeirTest>>testInherits'; beQuiet; run) equals: #(2 0)
  ]
]
