Introspection extend [
  "True of what refers to nothing that can change."
  Introspection class >> isAtom: object [
    | class |
    class := Mirror classOf: object.
    ^class == String or: [ class == Symbol or: [ class == Character or: [ class == UndefinedObject
      or: [ (class inheritsFrom: Number) or: [ class inheritsFrom: Boolean ] ] ] ] ]
  ]
]
