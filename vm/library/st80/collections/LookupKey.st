"Something that is compared by its key."
Magnitude subclass: LookupKey [
  | key |
  LookupKey class >> key: key [ ^self basicNew key: key ]
  key [ ^key ]
  key: anObject [ key := anObject ]
  < other [ ^self key < other key ]
  = other [ ^self species == other species and: [ self key = other key ] ]
  hash [ ^self key hash ]
  printOn: out [ out print: key ]
]
