ObjectStore extend [
  "Replaces that of the shared source, to use readAndRefile."
  ObjectStore class >> decode: text [
    ^[ (GraphReader on: text) readAndRefile ] on: MarshalError do: [ :error |
      StoreError signal: 'the store is corrupt: ' , error messageText ]
  ]
]
