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
]
