TokenWriter extend [
  "Replaces that of the shared source, for this dialect's classes of number. The text is the same."
  atom: value [
    | class |
    class := Mirror classOf: value.
    (class == String or: [ class == Symbol or: [ class == Character ] ])
      ifTrue: [ self checkText: value asString ].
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

  "Files and frames are in UTF-8."
  checkText: aString [
    (aString anySatisfy: [ :each | each value between: 16rD800 and: 16rDFFF ])
      ifTrue: [ MarshalError signal: 'a surrogate code point cannot be written' ]
  ]

  digitsOf: aFloat [
    aFloat isNaN ifTrue: [ ^'NaN' ].
    aFloat isInfinite ifTrue: [ ^aFloat > 0 ifTrue: [ 'Infinity' ] ifFalse: [ '-Infinity' ] ].
    ^aFloat printString
  ]
]
