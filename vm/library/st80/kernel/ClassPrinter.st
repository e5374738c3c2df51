"Prints the definition of a class, and the tree of its subclasses."
Object subclass: ClassPrinter [
  ClassPrinter class >> keywordFor: class [
    (class isFixed or: [ class superclass notNil and: [ class superclass isVariable ] ])
      ifTrue: [ ^'subclass:' ].
    ^class isBits ifTrue: [ 'variableByteSubclass:' ] ifFalse: [ 'variableSubclass:' ]
  ]

  ClassPrinter class >> definitionOf: class [
    ^String streamContents: [ :stream |
      class isMetaclass
        ifTrue: [ stream print: class ]
        ifFalse: [ stream print: class superclass; space; nextPutAll: class kindOfSubclass; space;
          print: class name ].
      self put: 'instanceVariableNames:' names: class instVarNames on: stream.
      class isMetaclass ifFalse: [
        self put: 'classVariableNames:' names: class classVarNames on: stream.
        self put: 'poolDictionaries:' names: class sharedPoolNames on: stream.
        self put: 'category:' names: { class category ifNil: [ '' ] } on: stream ] ]
  ]

  ClassPrinter class >> put: keyword names: names on: aStream [
    aStream nextPut: Character lf; tab; nextPutAll: keyword; space; print: (' ' join: names)
  ]

  ClassPrinter class >> printTree: class depth: depth on: aStream [
    aStream next: depth * 2 put: Character space; print: class; cr.
    (class subclasses sorted: [ :a :b | a name <= b name ])
      do: [ :each | self printTree: each depth: depth + 1 on: aStream ]
  ]
]
