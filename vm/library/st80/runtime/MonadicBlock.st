"A block of one parameter."
BlockClosure subclass: MonadicBlock [
  value: a [ <primitive: 'Block>>value:'> ]
  cull: a cull: b [ ^self value: a ]
  cull: a cull: b cull: c [ ^self value: a ]
]
