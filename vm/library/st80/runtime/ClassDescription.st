"Each of these answers the class, which is a new object if the old one had been used."
ClassDescription extend [
  instanceVariableNames: names [ ^ClassBuilder amend: self keyword: 'instanceVariableNames:' names: names ]
  addInstVarName: name [ ^ClassBuilder setFieldsOf: self to: [:names | names copyWith: name] ]
  addInstVarNamed: name [ ^self addInstVarName: name ]

  removeInstVarName: name [
    ^ClassBuilder setFieldsOf: self to: [:names | names reject: [:each | each asSymbol == name asSymbol]]
  ]
]
