Prototype extend [
  Prototype class >> new [ ^self basicNew forgetSlots; initialize; yourself ]

  "The part of Object's protocol that a slot may override is larger in this dialect."
  define: selector as: entry [
    ((Prototype lookup: selector) isNil
      or: [ #(#value #size #asString #printString #printOn:) includes: selector ])
      ifFalse: [ ^self error: 'every prototype already answers #' , selector ].
    ownSlots at: selector put: entry
  ]
  size [ ^self delegate: #size ifAbsent: [ super size ] ]
  printOn: aStream [
    (self entryFor: #printOn: from: self)
      ifNil: [ aStream nextPutAll: (self delegate: #printString ifAbsent: [ self class nameWithArticle ]) ]
      ifNotNil: [ self delegate: #printOn: arguments: { aStream } to: self ]
  ]

  postCopy [
    | old |
    old := ownSlots.
    self forgetSlots.
    old keys do: [ :selector | ownSlots at: selector put: (old at: selector) ]
  ]
]
