"What programs from GNU Smalltalk and Squeak expect of the system."
TestCase subclass: IdiomTest [
  IdiomTest class >> bareName [ ^name ]

  testTheClassSideCanReadName [ self assert: IdiomTest bareName equals: #IdiomTest ]

  testEvaluating [
    self assert: (Behavior evaluate: 'self + 1' to: 2 ifError: [ #bad ]) equals: 3.
    self assert: (Behavior evaluate: '1 + )' ifError: [ #bad ]) equals: #bad
  ]

  testTheNameOfALazyGlobalIsInterned [
    self assert: (Symbol hasInterned: 'Time' , 'Stamp' ifTrue: [ :symbol | self assert: symbol isSymbol ]).
    self deny: (Symbol hasInterned: 'no such ' , 'symbol' ifTrue: [ :symbol | self fail ])
  ]

  testABlockPrintsItsSource [
    self assert: [ :each | #[1] , ']' , [ each ] ] printString equals: '[ :each | #[1] , '']'' , [ each ] ]'
  ]

  testASymbolMayHandleAnException [ self assert: ([ Notification signal. 3 ] on: Notification do: #resume) equals: 3 ]

  testAConditionThatIsNoBoolean [
    self should: [ [ 3 ] whileTrue: [ 1 ] ] raise: Error withMessageText: 'a condition must be true or false, not a SmallInteger'
  ]

  testAChainOfCuis [ self assert: (3 max: 4 :: negated :: + 1) equals: -3 ]

  testAMethodsCategory [ <category: 'idioms'> self assert: (IdiomTest selectorsInProtocol: #idioms) equals: { testSelector } ]

  testMoreOfNumbers [
    self assert: 360 primeFactors equals: #(2 2 2 3 3 5).
    self assert: { -0.125e-2 asMinimalDecimalFraction. 0.1 asMinimalDecimalFraction } equals: { -1 / 800. 1 / 10 }.
    self assert: { 190 asSmallAngleDegrees. 180 asSmallAngleDegrees. -28 nthRootTruncated: 3 } equals: #(-170 180 -3)
  ]

  testColours [
    self assert: (Color fromHexString: '#f80') asHexString equals: 'FF8800'.
    self assert: { (Color h: 120 s: 1 v: 1) name. (Color fromString: 'Red') printString } equals: #(#green 'Color red')
  ]

  testCategories [
    SystemOrganization addCategory: 'Idioms'.
    self assert: (Smalltalk organization categories includes: #Idioms)
  ]
]
