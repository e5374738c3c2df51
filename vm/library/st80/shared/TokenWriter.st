TokenWriter extend [
  "Replaces that of the shared source, for this dialect's classes of number. The text is the same."
  atom: value [
    | class |
    class := Mirror classOf: value.
    class == String ifTrue: [ self share: value writtenBy: [ self tag: 's' text: value ]. ^true ].
    class == Symbol ifTrue: [ self tag: 'y' text: value. ^true ].
    self word: ((self wordFor: value of: class) ifNil: [ ^false ]).
    ^true
  ]

  wordFor: value of: class [
    (class inheritsFrom: Integer) ifTrue: [ ^'i' , value printString ].
    class == Float ifTrue: [ ^'d' , (self digitsOf: value) ].
    class == Character ifTrue: [ ^'c' , value value printString ].
    class == UndefinedObject ifTrue: [ ^'n' ].
    class == True ifTrue: [ ^'t' ].
    ^class == False ifTrue: [ 'f' ]
  ]

  digitsOf: aFloat [
    aFloat isNaN ifTrue: [ ^'NaN' ].
    aFloat isInfinite ifTrue: [ ^aFloat > 0 ifTrue: [ 'Infinity' ] ifFalse: [ '-Infinity' ] ].
    ^aFloat printString
  ]
]
