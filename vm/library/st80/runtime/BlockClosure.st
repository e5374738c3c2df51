"A block. The VM takes the loops here to mean what its inlined code does."
Object subclass: BlockClosure [
  "The VM keeps blocks of up to two parameters in subclasses, so that calling one needs no count."
  class [ ^BlockClosure ]

  numArgs [ <primitive: 'Block>>numArgs'> ]
  value [ <primitive: 'Block>>value'> ]
  value: a [ <primitive: 'Block>>value:'> ]
  value: a value: b [ <primitive: 'Block>>value:value:'> ]
  value: a value: b value: c [ <primitive: 'Block>>value:value:value:'> ]
  value: a value: b value: c value: d [ <primitive: 'Block>>value:value:value:value:'> ]
  value: a value: b value: c value: d value: e [ <primitive: 'Block>>value:value:value:value:value:'> ]
  valueWithArguments: anArray [ <primitive: 'Block>>valueWithArguments:'> ]

  "These leave out the arguments that the block has no parameters for."
  cull: a [ ^self value: a ]
  cull: a cull: b [ ^self value: a value: b ]
  cull: a cull: b cull: c [ ^self value: a value: b value: c ]
  cull: a cull: b cull: c cull: d [
    ^self numArgs < 4 ifTrue: [self cull: a cull: b cull: c] ifFalse: [self value: a value: b value: c value: d]
  ]

  "Every other loop is built on these two, so they cannot use one themselves."
  whileTrue: body [ self value ifFalse: [^nil]. body value. self restart ]
  whileFalse: body [ self value not ifFalse: [^nil]. body value. self restart ]
  whileTrue [ ^self whileTrue: [] ]
  whileFalse [ ^self whileFalse: [] ]
  repeat [ ^[true] whileTrue: self ]

  "Jumps to the start of the method that sent it."
  restart [ <primitive: 'Block>>restart'> ]
]
