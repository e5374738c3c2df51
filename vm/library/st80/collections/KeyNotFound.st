"A dictionary lacks a key."
NotFound subclass: KeyNotFound [
  key [ ^object ]
  key: aKey [ object := aKey ]
  subject [ ^'key ' , super subject ]
]
