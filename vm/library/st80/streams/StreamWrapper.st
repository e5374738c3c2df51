"A stream that works on another."
Stream subclass: StreamWrapper [
  | stream |
  StreamWrapper class >> on: aStream [ ^self new on: aStream; yourself ]
  StreamWrapper class >> on: aStream do: action [
    | wrapper |
    wrapper := self on: aStream.
    ^[ action value: wrapper ] ensure: [ wrapper flush ]
  ]
  on: aStream [ stream := aStream ]
  wrappedStream [ ^stream ]
  atEnd [ ^stream atEnd ]
  next [ ^stream next ]
  peek [ ^stream peek ]
  nextPut: element [ ^stream nextPut: element ]
  position [ ^stream position ]
  position: place [ stream position: place ]
  isBinary [ ^stream isBinary ]
  collectionSpecies [ ^stream collectionSpecies ]
  flush [ stream flush ]
  close [ stream close ]
  closed [ ^stream closed ]
]
