BlockClosure extend [
  isBlock [ ^true ]
  isClosure [ ^true ]
  argumentCount [ ^self numArgs ]
  printOn: aStream [ aStream nextPutAll: (self sourceCode ifNil: [ 'a BlockClosure' ]) ]

  "Arguments that are left over are dropped, and those that are lacking are nil."
  valueWithPossibleArgs: arguments [
    ^self valueWithArguments: ((1 to: self numArgs) asArray collect: [ :index |
      arguments at: index ifAbsent: [ nil ] ])
  ]
  valueWithEnoughArguments: arguments [ ^self valueWithArguments: (arguments first: self numArgs) asArray ]
  memoized [
    | answers |
    answers := Dictionary new.
    ^[ :argument | answers at: argument ifAbsentPut: [ self value: argument ] ]
  ]
  valueWithExit [ ^self value: [ ^nil ] ]
  doWhileTrue: condition [ | answer | [ answer := self value. condition value ] whileTrue. ^answer ]
  doWhileFalse: condition [ ^self doWhileTrue: [ condition value not ] ]
  whileNil: aBlock [ ^[ self value isNil ] whileTrue: [ aBlock value ] ]
  whileNotNil: aBlock [ ^[ self value notNil ] whileTrue: [ aBlock value ] ]

  valueWithPossibleArgument: argument [ ^self valueWithPossibleArgs: { argument } ]

  "As it was written, with its brackets."
  sourceCode [ <primitive: 'Closure>>source'> ]
]
