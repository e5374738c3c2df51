"A singly linked sequence. Programs may relink its Links, so it keeps no count and size walks the chain."
SequenceableCollection subclass: LinkedList [
  | firstLink lastLink |
  LinkedList class >> new: capacity [ ^self new ]
  LinkedList class >> new: capacity streamContents: writer [ ^self withAll: (Array streamContents: writer) ]
  postCopy [
    | link |
    link := firstLink.
    self removeAll.
    [ link == nil ] whileFalse: [ self addLast: link copy. link := link nextLink ]
  ]

  isEmpty [ ^firstLink == nil ]
  size [ ^self count: [ :each | true ] ]
  firstLink [ self emptyCheck. ^firstLink ]
  lastLink [ self emptyCheck. ^lastLink ]
  first [ ^self firstLink value ]
  last [ ^self lastLink value ]
  at: index [ ^(self linkAt: index) value ]
  at: index put: element [ (self linkAt: index) value: element. ^element ]
  linkAt: index [
    | count |
    count := 0.
    self linksDo: [ :link | (count := count + 1) = index ifTrue: [ ^link ] ].
    ^self errorSubscriptBounds: index
  ]
  linkOf: element ifAbsent: absentBlock [
    self linksDo: [ :link | (link == element or: [ link value = element ]) ifTrue: [ ^link ] ].
    ^absentBlock value
  ]
  linkBefore: link [ self linksDo: [ :each | each nextLink == link ifTrue: [ ^each ] ]. ^nil ]

  add: element [ ^self addLast: element ]
  addFirst: element [ ^self insert: element afterLink: nil ]
  addLast: element [ ^self insert: element afterLink: lastLink ]
  add: element after: old [
    ^self insert: element afterLink: (self linkOf: old ifAbsent: [ ^self errorNotFound: old ])
  ]
  add: element before: old [
    ^self insert: element afterLink: (self linkBefore: (self linkOf: old ifAbsent: [ ^self errorNotFound: old ]))
  ]
  add: element afterLink: link [ ^self insert: element afterLink: link ]
  add: element beforeLink: link [ ^self insert: element afterLink: (self linkBefore: link) ]
  insert: element afterLink: previous [
    | link |
    link := element asLink.
    previous
      ifNil: [ link nextLink: firstLink. firstLink := link ]
      ifNotNil: [ link nextLink: previous nextLink. previous nextLink: link ].
    previous == lastLink ifTrue: [ lastLink := link ].
    ^element
  ]
  removeFirst [ ^(self unlink: self firstLink) value ]
  removeLast [ ^(self unlink: self lastLink) value ]
  remove: element ifAbsent: absentBlock [
    self unlink: (self linkOf: element ifAbsent: [ ^absentBlock value ]).
    ^element
  ]
  removeLink: link [ ^self remove: link ]
  removeAll [ firstLink := lastLink := nil ]
  removeAllSuchThat: test [
    | previous |
    self linksDo: [ :link |
      (test value: link value) ifTrue: [ self unlink: link after: previous ] ifFalse: [ previous := link ] ]
  ]
  unlink: link [ ^self unlink: link after: (link == firstLink ifFalse: [ self linkBefore: link ]) ]
  unlink: link after: previous [
    previous ifNil: [ firstLink := link nextLink ] ifNotNil: [ previous nextLink: link nextLink ].
    link == lastLink ifTrue: [ lastLink := previous ].
    link nextLink: nil.
    ^link
  ]

  linksDo: action [
    | link next |
    link := firstLink.
    [ link == nil ] whileFalse: [
      next := link nextLink.
      action value: link.
      link := link nextLink ifNil: [ next ] ]
  ]
  do: action [ self linksDo: [ :link | action value: link value ] ]

  "What is inherited would index the chain, in quadratic time."
  reverseDo: action [ self asArray reverseDo: action ]
  withRandomAccess [ ^self asArray ]
  withIndexDo: action [ self asArray withIndexDo: action ]
  from: start to: stop keysAndValuesDo: action [ self asArray from: start to: stop keysAndValuesDo: action ]
  from: start to: stop do: action [ self asArray from: start to: stop do: action ]
  findFirst: test startingAt: start [
    | index |
    index := 0.
    self do: [ :each | ((index := index + 1) >= start and: [ test value: each ]) ifTrue: [ ^index ] ].
    ^0
  ]
  findLast: test [ ^self asArray findLast: test ]
  indexOf: element startingAt: start [ ^self findFirst: [ :each | each = element ] startingAt: start ]
  holds: part at: start [ ^self asArray holds: part asArray at: start ]
  collect: transform [ ^self species withAll: (self asArray collect: transform) ]
  select: test [ ^self species withAll: (self asArray select: test) ]
  reversed [ ^self species withAll: self asArray reversed ]
  copyWith: element [ ^self copy add: element; yourself ]
  copyFrom: start to: stop [ ^self species withAll: (self asArray copyFrom: start to: stop) ]
  copyReplaceFrom: start to: stop with: elements [
    ^self species withAll: (self asArray copyReplaceFrom: start to: stop with: elements asArray)
  ]
  sort: sortBlock [ | sorted | sorted := self asArray sort: sortBlock. self removeAll; addAll: sorted ]
  readStream [ ^self asArray readStream ]
  removeLink: link ifAbsent: absentBlock [ ^self remove: link ifAbsent: absentBlock ]
]
