UndefinedObject extend [
  isNil [ ^true ]
  notNil [ ^false ]
  ifNil: absent [ ^absent value ]
  ifNotNil: present [ ^nil ]
  ifNil: absent ifNotNil: present [ ^absent value ]
  ifNotNil: present ifNil: absent [ ^absent value ]

  "These make a class without a superclass."
  subclass: name [ ^ClassBuilder define: name under: nil kind: 'subclass:' details: #() ]

  subclass: name instanceVariableNames: fields classVariableNames: variables poolDictionaries: pools
      category: category [
    ^ClassBuilder define: name under: nil kind: 'subclass:' details: {fields. variables. pools. category}
  ]
]
