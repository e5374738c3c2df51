"Defining classes by messages. A file's own definitions do not come here, unless they are computed."
Class extend [
  subclass: name [ ^ClassBuilder define: name under: self kind: 'subclass:' details: #() ]

  subclass: name instanceVariableNames: fields [
    ^ClassBuilder define: name under: self kind: 'subclass:' details: {fields}
  ]

  subclass: name instanceVariableNames: fields classVariableNames: variables package: category [
    ^ClassBuilder define: name under: self kind: 'subclass:' details: {fields. variables. ''. category}
  ]

  subclass: name instanceVariableNames: fields classVariableNames: variables category: category [
    ^ClassBuilder define: name under: self kind: 'subclass:' details: {fields. variables. ''. category}
  ]

  subclass: name instanceVariableNames: fields classVariableNames: variables poolDictionaries: pools [
    ^ClassBuilder define: name under: self kind: 'subclass:' details: {fields. variables. pools}
  ]

  subclass: name instanceVariableNames: fields classVariableNames: variables poolDictionaries: pools
      category: category [
    ^ClassBuilder define: name under: self kind: 'subclass:' details: {fields. variables. pools. category}
  ]

  subclass: name instanceVariableNames: fields classVariableNames: variables poolDictionaries: pools
      package: category [
    ^ClassBuilder define: name under: self kind: 'subclass:' details: {fields. variables. pools. category}
  ]

  variableSubclass: name instanceVariableNames: fields classVariableNames: variables poolDictionaries: pools
      category: category [
    ^ClassBuilder define: name under: self kind: 'variableSubclass:' details: {fields. variables. pools. category}
  ]

  variableByteSubclass: name instanceVariableNames: fields classVariableNames: variables poolDictionaries: pools
      category: category [
    ^ClassBuilder define: name under: self kind: 'variableByteSubclass:' details: {fields. variables. pools. category}
  ]

  addClassVarName: name [ ^ClassBuilder amend: self keyword: 'classVariableNames:' names: name ]
  addSharedPool: name [ ^ClassBuilder amend: self keyword: 'poolDictionaries:' names: name ]
]
