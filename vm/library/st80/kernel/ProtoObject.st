"A root for proxies: it understands so little that almost every message reaches doesNotUnderstand:."
nil subclass: ProtoObject [
  initialize [ ^self ]
  class [ <primitive: 'Object>>class'> ]
  == anObject [ ^Mirror is: self identicalTo: anObject ]
  ~~ anObject [ ^(Mirror is: self identicalTo: anObject) not ]
  identityHash [ <primitive: 'Object>>hashcode'> ]
  isNil [ ^false ]
  notNil [ ^true ]
  ifNil: absent [ ^self ]
  ifNotNil: present [ ^present cull: self ]
  ifNil: absent ifNotNil: present [ ^present cull: self ]
  ifNotNil: present ifNil: absent [ ^present cull: self ]
  become: anObject [ ^Mirror exchange: self with: anObject ]
  becomeForward: anObject [ ^Mirror forward: self to: anObject ]

  doesNotUnderstand: aMessage [
    <hidden>
    ^MessageNotUnderstood new message: aMessage; receiver: self; signal
  ]
]
