"A stream has no more elements."
Notification subclass: EndOfStream [
  EndOfStream class >> signalOn: aStream [ ^self new signaler: aStream; signal: 'end of stream' ]

  stream [ ^signaler ]
]
