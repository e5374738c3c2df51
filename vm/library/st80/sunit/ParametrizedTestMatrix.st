"The cases of a ParametrizedTestCase: those added whole, and every combination of the options."
Object subclass: ParametrizedTestMatrix [
  | cases combinations |

  initialize [ cases := OrderedCollection new ]
  addCase: associations [ cases add: associations ]

  forSelector: selector addOptions: values [
    combinations := (combinations ifNil: [ #(()) ]) flatCollect: [ :partial |
      values asArray collect: [ :each | partial copyWith: selector -> each ] ]
  ]

  expandMatrix [ ^cases asArray , (combinations ifNil: [ cases isEmpty ifTrue: [ #(()) ] ifFalse: [ #() ] ]) ]

  * other [
    ^self class new addCases: (self expandMatrix gather: [ :mine | other expandMatrix collect: [ :theirs | mine asArray , theirs ] ])
  ]
  addCases: several [ cases addAll: several ]
]
