"One test: a method whose name begins with test, run between setUp and tearDown in an instance of its own."
TestAsserter subclass: TestCase [
  | testSelector |

  TestCase class >> selector: aSymbol [ ^self new setTestSelector: aSymbol; yourself ]
  TestCase class >> run: aSymbol [ ^(self selector: aSymbol) run ]
  TestCase class >> debug: aSymbol [ ^(self selector: aSymbol) debug ]
  TestCase class >> run [ ^self suite run ]
  TestCase class >> isAbstract [ ^self == TestCase ]
  TestCase class >> isTestCase [ ^true ]
  TestCase class >> resources [ ^#() ]
  TestCase class >> lookupHierarchyRoot [ ^TestCase ]
  TestCase class >> suiteClass [ ^TestSuite ]
  TestCase class >> defaultTimeLimit [ ^Duration seconds: 10 ]
  TestCase class >> suite [ ^self buildSuite ]

  TestCase class >> shouldInheritSelectors [
    ^self ~~ self lookupHierarchyRoot and: [ self superclass isAbstract or: [ self testSelectors isEmpty ] ]
  ]

  TestCase class >> testSelectors [
    ^self selectors asArray select: [ :each |
      each numArgs = 0 and: [ (each beginsWith: 'test') or: [ self method: each hasPragma: #test ] ] ]
  ]

  TestCase class >> allTestSelectors [
    | found ancestor |
    found := Set withAll: self testSelectors.
    ancestor := self superclass.
    self shouldInheritSelectors ifTrue: [
      [ ancestor inheritsFrom: self lookupHierarchyRoot ] whileTrue: [
        found addAll: ancestor testSelectors.
        ancestor := ancestor superclass ] ].
    ^found asSortedCollection asArray
  ]

  TestCase class >> method: aSymbol hasPragma: keyword [
    ^(self lookupSelector: aSymbol) ifNil: [ false ] ifNotNil: [ :method | method hasPragmaNamed: keyword ]
  ]

  "The suite of an abstract class has the tests of its concrete subclasses."
  TestCase class >> buildSuite [
    | suite |
    self isAbstract ifFalse: [ ^self buildSuiteFromSelectors ].
    suite := self suiteClass named: self name asString.
    self allSubclasses do: [ :each | each isAbstract ifFalse: [ suite addTest: each suite ] ].
    ^suite
  ]

  TestCase class >> addToSuiteFromSelectors: suite [
    ^suite addTests: self buildSuiteFromSelectors tests; yourself
  ]
  TestCase class >> buildSuiteFromSelectors [ ^self buildSuiteFromMethods: self allTestSelectors ]
  TestCase class >> buildSuiteFromMethods: selectors [
    ^(self suiteClass named: self name asString)
      addTests: (selectors collect: [ :each | self selector: each ]);
      yourself
  ]

  selector [ ^testSelector ]
  setTestSelector: aSymbol [ testSelector := aSymbol ]
  resources [ ^self class resources ]
  expectedFailures [ ^#() ]
  isExpectedFailure [
    ^(self expectedFailures includes: testSelector) or: [
      self class method: testSelector hasPragma: #expectedFailure ]
  ]
  shouldPass [ ^self isExpectedFailure not ]
  printOn: aStream [ aStream nextPutAll: self class name; nextPutAll: '>>'; print: testSelector ]

  "No limit is enforced, since a verdict must not depend on the speed of the VM."
  timeLimit: aDuration [ ^self ]
  defaultTimeLimit [ ^self class defaultTimeLimit ]

  setUp [ ^self ]
  tearDown [ ^self ]
  performTest [ self perform: testSelector asSymbol ]

  runCase [
    self resources do: [ :each | each availableFor: self ].
    [ self setUp. self performTest ] ensure: [ self tearDown. self cleanUpInstanceVariables ]
  ]

  "A result keeps its tests, which must not keep their fixtures alive."
  cleanUpInstanceVariables [
    self class allInstVarNames doWithIndex: [ :each :index |
      (self instanceVariablesToKeep includes: each) ifFalse: [ self instVarAt: index put: nil ] ]
  ]
  instanceVariablesToKeep [ ^#(#testSelector) ]

  run [ ^TestSuite new addTest: self; run ]
  run: aResult [ aResult runCase: self ]
  debug [ [ self runCase ] ensure: [ TestResource resetResources: self resources ] ]
  allTestsDo: aBlock [ aBlock value: self ]
  testSelector [ ^testSelector ]
]
