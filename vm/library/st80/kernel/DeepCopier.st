"Copies an object and all that it reaches. Parts that were shared stay shared, and cycles stay cycles."
Object subclass: DeepCopier [
  | copies unfinished |

  DeepCopier class >> copyOf: anObject [ ^self new copyAllOf: anObject ]

  initialize [
    copies := IdentityDictionary new.
    unfinished := OrderedCollection new
  ]

  copyAllOf: root [
    | answer next |
    answer := self startCopyOf: root.
    next := 1.
    [ next <= unfinished size ] whileTrue: [ self finish: (unfinished at: next). next := next + 1 ].
    "A copy may hash differently from its original. Inner collections come first, as they may be keys."
    unfinished reverseDo: [ :each | (each isKindOf: HashedCollection) ifTrue: [ each rehash ] ].
    ^answer
  ]

  "A class with a deepCopy of its own decides for itself."
  copyOf: part [
    (part isNil or: [ part isNumber ]) ifTrue: [ ^part ].
    ^copies at: part ifAbsent: [
      (part class lookupSelector: #deepCopy) methodClass == Object
        ifTrue: [ self startCopyOf: part ]
        ifFalse: [ copies at: part put: part deepCopy ] ]
  ]

  startCopyOf: original [
    | copy |
    copy := original shallowCopy.
    copy == original ifFalse: [ unfinished addLast: copy ].
    ^copies at: original put: copy
  ]

  finish: copy [
    1 to: copy class instSize do: [ :index |
      copy instVarAt: index put: (self copyOf: (copy instVarAt: index)) ].
    copy class isPointers ifFalse: [ ^self ].
    1 to: copy basicSize do: [ :index | copy basicAt: index put: (self copyOf: (copy basicAt: index)) ]
  ]
]
