"What the VM does in line for every object, and what it sends."
Object extend [
  == anObject [ <primitive: 'Object>>=='> ]
  ~~ anObject [ ^(self == anObject) not ]

  isNil [ ^false ]
  notNil [ ^true ]
  ifNil: absent [ ^self ]
  ifNotNil: present [ ^present cull: self ]
  ifNil: absent ifNotNil: present [ ^present cull: self ]
  ifNotNil: present ifNil: absent [ ^present cull: self ]

  "Lets any object stand where a block without parameters is expected."
  value [ ^self ]

  "A class that overrides this is given every message to its instances. This one carries it out."
  dispatchMessage: aMessage [ <primitive: 'Object>>dispatchMessage:'> ]

  doesNotUnderstand: selector arguments: anArray [
    ^self doesNotUnderstand: (Message selector: selector arguments: anArray)
  ]
]
