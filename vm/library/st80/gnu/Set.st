Set extend [
  <= other [ ^other includesAll: self ]
  >= other [ ^self includesAll: other ]
  < other [ ^self size < other size and: [ self <= other ] ]
  > other [ ^self size > other size and: [ self >= other ] ]
]
