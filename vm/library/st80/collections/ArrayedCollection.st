"A sequence of fixed size, which keeps its elements in its own indexed fields."
SequenceableCollection subclass: ArrayedCollection [
  ArrayedCollection class >> new [ ^self new: 0 ]
  ArrayedCollection class >> ofSize: size [ ^self new: size ]
  ArrayedCollection class >> new: size withAll: element [ ^(self new: size) atAllPut: element; yourself ]
  ArrayedCollection class >> with: a [ ^(self new: 1) at: 1 put: a; yourself ]
  ArrayedCollection class >> with: a with: b [ ^(self new: 2) at: 1 put: a; at: 2 put: b; yourself ]
  ArrayedCollection class >> with: a with: b with: c [
    ^(self new: 3) at: 1 put: a; at: 2 put: b; at: 3 put: c; yourself
  ]
  ArrayedCollection class >> withAll: elements [
    | result index |
    result := self new: elements size.
    index := 0.
    elements do: [ :each | result at: (index := index + 1) put: each ].
    ^result
  ]

  size [ <primitive: 'Indexed>>size'> ]
  add: element [ ^self shouldNotImplement ]
  ArrayedCollection class >> with: first withAll: rest [ ^self withAll: { first } , rest asArray ]
]
