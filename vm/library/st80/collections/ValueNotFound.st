"A dictionary lacks a value."
NotFound subclass: ValueNotFound [
  subject [ ^'value ' , super subject ]
]
