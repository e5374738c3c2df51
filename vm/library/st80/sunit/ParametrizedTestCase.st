"A TestCase whose tests run once for each case of the class's testParameters."
TestCase subclass: ParametrizedTestCase [
  | parametersToUse |

  ParametrizedTestCase class >> isAbstract [ ^self == ParametrizedTestCase ]
  ParametrizedTestCase class >> testParameters [ ^ParametrizedTestMatrix new ]
  ParametrizedTestCase class >> buildSuiteFromMethods: selectors [
    | suite |
    suite := self suiteClass named: self name asString.
    self testParameters expandMatrix do: [ :case |
      selectors do: [ :each | suite addTest: ((self selector: each) parametersToUse: case; yourself) ] ].
    ^suite
  ]

  parametersToUse: associations [ parametersToUse := associations ]
  instanceVariablesToKeep [ ^super instanceVariablesToKeep copyWith: #parametersToUse ]

  "A parameter's key names its setter, with or without the colon. A block stands for its value."
  setUp [
    super setUp.
    (parametersToUse ifNil: [ #() ]) do: [ :each |
      self
        perform: (each key last = $: ifTrue: [ each key ] ifFalse: [ each key , ':' ]) asSymbol
        with: (each value isBlock ifTrue: [ each value cull: self ] ifFalse: [ each value ]) ]
  ]
  parametersToUse [ ^parametersToUse ]
]
