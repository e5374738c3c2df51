"A dictionary lacks the key that was asked for."
NotFound subclass: KeyNotFound [
  key [ ^object ]
  key: anObject [ object := anObject ]
  standardMessageText [ ^'key ' , super standardMessageText ]
]
