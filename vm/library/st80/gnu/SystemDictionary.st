SystemDictionary extend [
  "Whether a class of the library or a lazy global has the name.
   Unlike includesKey:, this makes no Symbol of it."
  willHave: name [
    ^(self keys anySatisfy: [ :each | each asString = name ])
      or: [
        (Symbol findInterned: 'make' , name) ifNil: [ false ] ifNotNil: [ :maker | self respondsTo: maker ] ]
  ]
  makeCharacterArray [ ^String ]
]
