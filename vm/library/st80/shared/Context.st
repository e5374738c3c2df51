Context extend [
  isContext [ ^true ]
  methodSelector [ ^self selector ]
  isBlockContext [ ^isBlock ]
  parentContext [ ^self sender ]
  printOn: aStream [ aStream nextPutAll: self asString ]

  "This context and its senders."
  stack [
    | all each |
    all := OrderedCollection new.
    each := self.
    [ each notNil ] whileTrue: [ all add: each. each := each sender ].
    ^all
  ]

  findContextSuchThat: test [
    | each |
    each := self.
    [ each isNil or: [ test value: each ] ] whileFalse: [ each := each sender ].
    ^each
  ]
]
