"A Set that compares with ==."
Set subclass: IdentitySet [
  scanFor: element [
    | index entry |
    index := self homeOf: element identityHash.
    [ (entry := array at: index) == nil or: [ entry == element ] ] whileFalse: [
      index := index = array size ifTrue: [ 1 ] ifFalse: [ index + 1 ] ].
    ^index
  ]
]
