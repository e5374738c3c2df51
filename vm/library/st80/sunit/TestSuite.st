"Tests and other suites that run together and share resources."
Object subclass: TestSuite [
  | tests resources name |

  TestSuite class >> named: aString [ ^self new name: aString; yourself ]

  name [ ^name ]
  name: aString [ name := aString ]
  tests [ ^tests ifNil: [ tests := OrderedCollection new ] ]
  addTest: aTest [ ^self tests add: aTest ]
  addTests: aCollection [ aCollection do: [ :each | self addTest: each ] ]
  allTestsDo: aBlock [ self tests do: [ :each | each allTestsDo: aBlock ] ]

  resources: classes [ resources := classes ]
  resources [
    | found |
    resources ifNotNil: [ ^resources ].
    found := OrderedCollection new.
    self tests do: [ :test |
      test resources do: [ :each | (found includes: each) ifFalse: [ found add: each ] ] ].
    ^found
  ]

  run [
    | result |
    result := TestResult new.
    [ self run: result ] ensure: [ TestResource resetResources: self resources ].
    ^result
  ]

  run: aResult [ self tests do: [ :each | each run: aResult ] ]
]
