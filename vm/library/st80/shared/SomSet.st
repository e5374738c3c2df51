"What the sources that both dialects share mean by Set: members compare by identity, and keep their order."
Object subclass: SomSet [
  | members |

  initialize [ members := IdentityTable new ]
  isEmpty [ ^members size = 0 ]
  first [ ^members keyAt: 1 ]
  includes: anObject [ ^members includesKey: anObject ]
  do: aBlock [ members keys do: aBlock ]

  "These answer the set."
  add: anObject [ members at: anObject put: true ]
  append: anObject [ self add: anObject ]
  addAll: aCollection [ aCollection do: [ :each | self add: each ] ]
  remove: anObject [ members removeKey: anObject ]
]
