Object extend [
  asLink [ ^ValueLink value: self ]
  split: sequence [ ^sequence splitWhere: [ :each | each = self ] ]
  "What an entry in the table of a Set stands for."
  enclosedElement [ ^self ]
  adaptToCollection: elements andSend: selector [
    ^elements collect: [ :each | each perform: selector with: self ]
  ]
  appendTo: elements [ ^elements addLast: self ]
  joinTo: out [ ^out nextPut: self ]
]
