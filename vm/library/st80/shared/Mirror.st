Mirror extend [
  "As swap:with:, except that a Float or an Integer, which has no references of its own to give,
   just takes over those of the other."
  Mirror class >> exchange: object with: other [
    <hidden>
    (self isBuiltInNumber: other) ifTrue: [ ^self forward: object to: other ].
    (self isBuiltInNumber: object) ifTrue: [ ^self forward: other to: object ].
    ^self swap: object with: other
  ]
  Mirror class >> isBuiltInNumber: object [
    ^(self classOf: object) == Float or: [ (self classOf: object) inheritsFrom: Integer ]
  ]

  "In this dialect any class may be indexed, by pointers, bytes or characters."
  Mirror class >> lengthOf: object [ ^self run: #basicSize on: object with: #() ]
  Mirror class >> elementOf: object at: index [ ^self run: #basicAt: on: object with: { index } ]
  Mirror class >> elementOf: object at: index put: value [
    ^self run: #basicAt:put: on: object with: { index. value }
  ]
  Mirror class >> newInstanceOf: class length: length [
    ^length = 0 ifTrue: [ class basicNew ] ifFalse: [ class basicNew: length ]
  ]
  Mirror class >> run: selector on: object with: arguments [
    <hidden>
    ^(Object lookup: selector) valueWithReceiver: object arguments: arguments
  ]
]
