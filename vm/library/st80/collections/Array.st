"A fixed number of slots, each of which holds any object."
ArrayedCollection subclass: Array [
  <shape: #pointer>
  Array class >> new: size [ <primitive: 'Behavior>>basicNew:'> ^self basicNew: size ]

  atAllPut: element [ <primitive: 'Indexed>>atAllPut:'> super atAllPut: element ]
  replaceFrom: start to: stop with: source startingAt: sourceStart [
    <primitive: 'Indexed>>replaceFrom:to:with:startingAt:'>
    super replaceFrom: start to: stop with: source startingAt: sourceStart
  ]
  copyFrom: start to: stop [ <primitive: 'Indexed>>copyFrom:to:'> ^super copyFrom: start to: stop ]
  asArray [ ^self class == Array ifTrue: [ self ] ifFalse: [ super asArray ] ]
  isArray [ ^true ]
  isLiteral [ ^self class == Array and: [ self allSatisfy: [ :each | each isLiteral ] ] ]
  printOn: out [
    self isLiteral ifFalse: [ ^super printOn: out ].
    out nextPut: $#.
    self printElementsOn: out
  ]
  storeOn: out [
    self isLiteral ifFalse: [ ^super storeOn: out ].
    out nextPutAll: '#('.
    self do: [ :each | each storeOn: out ] separatedBy: [ out space ].
    out nextPut: $)
  ]
]
