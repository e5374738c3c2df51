"Defines a class by writing out its definition, and filing that in."
Object subclass: ClassBuilder [
  "The details are the first few arguments of the classic message."
  ClassBuilder class >> define: name under: superclass kind: keyword details: details [
    | text |
    text := (superclass ifNil: ['nil'] ifNotNil: [self nameOf: superclass]), ' ', keyword, (self quoted: name).
    details keysAndValuesDo: [:index :each |
      text := text, (#(' instanceVariableNames:' ' classVariableNames:' ' poolDictionaries:' ' category:') at: index),
        (self quoted: each)].
    FileIn text: text.
    ^Smalltalk at: name asSymbol
  ]

  ClassBuilder class >> amend: side keyword: keyword names: names [
    | name |
    name := self nameOf: side instanceSide.
    FileIn text: name, (side isMeta ifTrue: [' class '] ifFalse: [' ']), keyword, (self quoted: names).
    ^side isMeta ifTrue: [(Smalltalk at: name asSymbol) class] ifFalse: [Smalltalk at: name asSymbol]
  ]

  "The block is given the names that the present version of the class adds."
  ClassBuilder class >> setFieldsOf: side to: aBlock [
    | present |
    present := Smalltalk at: (self nameOf: side instanceSide) asSymbol.
    side isMeta ifTrue: [present := present class].
    ^present instanceVariableNames:
      ((aBlock value: present instVarNames) inject: '' into: [:all :each | all, ' ', each])
  ]

  ClassBuilder class >> nameOf: class [
    (Smalltalk at: class name asSymbol ifAbsent: [nil]) == ((Upgrade successorOf: class) ifNil: [class])
      ifFalse: [^self error: class name, ' is not the class that has this name, and so cannot be built on'].
    ^class name asString
  ]

  ClassBuilder class >> quoted: text [ ^' ', (text ifNil: ['']) asString printString ]
]
