"Prints any object by its variables, for storeOn: and inspect."
Object subclass: ObjectPrinter [
  "Writes an expression that makes an equal object."
  ObjectPrinter class >> store: object on: aStream [
    aStream nextPutAll: '(('; nextPutAll: object class name; nextPutAll: ' basicNew'.
    object class isVariable ifTrue: [ aStream nextPutAll: ': '; print: object basicSize ].
    aStream nextPut: $).
    1 to: object class instSize do: [ :index |
      self store: (object instVarAt: index) at: index using: ' instVarAt: ' on: aStream ].
    1 to: object basicSize do: [ :index |
      self store: (object basicAt: index) at: index using: ' basicAt: ' on: aStream ].
    aStream nextPutAll: ' yourself)'
  ]

  ObjectPrinter class >> store: part at: index using: keyword on: aStream [
    aStream nextPutAll: keyword; print: index; nextPutAll: ' put: '.
    part storeOn: aStream.
    aStream nextPut: $;
  ]

  ObjectPrinter class >> inspect: object on: aStream [
    aStream nextPutAll: 'An instance of '; nextPutAll: object class name; cr.
    self printVariablesOf: object on: aStream
  ]

  ObjectPrinter class >> printVariablesOf: object on: aStream [
    object class allInstVarNames keysAndValuesDo: [ :index :name |
      aStream nextPutAll: '  '; nextPutAll: name; nextPutAll: ': '; print: (object instVarAt: index); cr ].
    1 to: object basicSize do: [ :index |
      aStream nextPutAll: '  ['; print: index; nextPutAll: ']: '; print: (object basicAt: index); cr ]
  ]
]
