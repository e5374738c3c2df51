"A block of two parameters."
BlockClosure subclass: DyadicBlock [
  value: a value: b [ <primitive: 'Block>>value:value:'> ]
  cull: a cull: b cull: c [ ^self value: a value: b ]
]
