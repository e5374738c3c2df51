"A block without parameters."
BlockClosure subclass: NiladicBlock [
  value [ <primitive: 'Block>>value'> ]
  cull: a [ ^self value ]
  cull: a cull: b [ ^self value ]
  cull: a cull: b cull: c [ ^self value ]
]
