"A dictionary lacks the value that was asked for."
NotFound subclass: ValueNotFound [
  standardMessageText [ ^'value ' , super standardMessageText ]
]
