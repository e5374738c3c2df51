"Something costly that many tests share. It is set up when first needed, and torn down after the suite."
TestAsserter subclass: TestResource [
  | name description |

  TestResource class [ | current hasFailed | ]

  TestResource class >> isAbstract [ ^self == TestResource ]
  TestResource class >> resources [ ^#() ]
  TestResource class >> resetResources: classes [ classes asArray reverseDo: [ :each | each reset ] ]
  TestResource class >> current: aResource [ current := aResource ]
  TestResource class >> isAlreadyAvailable [ ^current notNil ]
  TestResource class >> isUnavailable [ ^self isAvailable not ]
  TestResource class >> isAvailable [ ^self current notNil and: [ current isAvailable ] ]
  TestResource class >> availableFor: aTest [
    aTest assert: self isAvailable description: [ 'the resource ' , self name , ' is not available' ]
  ]

  "Nil if setUp has failed, which is tried only once."
  TestResource class >> current [
    (current isNil and: [ hasFailed isNil ]) ifTrue: [
      | candidate |
      hasFailed := true.
      candidate := self new.
      self resources do: [ :each | each availableFor: candidate ].
      current := candidate.
      [ candidate setUp ] ifCurtailed: [ current := nil ].
      hasFailed := nil ].
    ^current
  ]

  TestResource class >> reset [
    hasFailed := nil.
    [ current ifNotNil: [ current tearDown ] ] ensure: [ current := nil ].
    self resetResources: self resources
  ]

  setUp [ ^self ]
  tearDown [ ^self ]
  isAvailable [ ^true ]
  isUnavailable [ ^self isAvailable not ]
  resources [ ^self class resources ]
  name [ ^name ifNil: [ self printString ] ]
  name: aString [ name := aString ]
  description [ ^description ifNil: [ '' ] ]
  description: aString [ description := aString ]
  printOn: aStream [ aStream nextPutAll: self class name ]
]
