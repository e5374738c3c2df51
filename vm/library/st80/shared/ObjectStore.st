ObjectStore extend [
  "These replace those of the shared source: here some text cannot be written, and tables may need refiling."
  ObjectStore class >> encode: root [
    ^[ GraphWriter new write: root ] on: MarshalError do: [ :error | StoreError signal: error messageText ]
  ]

  ObjectStore class >> decode: text [
    ^[ (GraphReader on: text) readAndRefile ] on: MarshalError do: [ :error |
      StoreError signal: 'the store is corrupt: ' , error messageText ]
  ]
]
