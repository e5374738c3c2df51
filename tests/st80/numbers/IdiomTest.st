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

  testCategories [
    SystemOrganization addCategory: 'Idioms'.
    self assert: (Smalltalk organization categories includes: #Idioms)
  ]
]
