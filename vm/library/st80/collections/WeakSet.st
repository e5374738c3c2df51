"A set that does not keep its elements alive, and cannot hold nil."
Collection subclass: WeakSet [
  | table |
  WeakSet class >> new: capacity [ ^self new ]
  initialize [ table := self tableClass new ]
  tableClass [ ^WeakKeyDictionary ]
  postCopy [ table := table copy ]
  add: element [ table at: element put: true. ^element ]
  remove: element ifAbsent: absentBlock [
    table removeKey: element ifAbsent: [ ^absentBlock value ]. ^element
  ]
  includes: element [ ^element notNil and: [ table includesKey: element ] ]
  do: action [ table keys do: action ]
]
