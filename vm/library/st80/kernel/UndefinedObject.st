"The class of nil, the value of every variable that has not been assigned."
Object subclass: UndefinedObject [
  UndefinedObject class >> new [ ^self error: 'nil is the only instance of UndefinedObject' ]

  printOn: aStream [ aStream nextPutAll: 'nil' ]
  storeOn: aStream [ self printOn: aStream ]
  isLiteral [ ^true ]
  isEmptyOrNil [ ^true ]
  addDependent: anObject [ ^self error: 'nil cannot have dependents' ]
]
