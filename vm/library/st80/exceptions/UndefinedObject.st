UndefinedObject extend [
  handles: anException [ ^false ]
]
