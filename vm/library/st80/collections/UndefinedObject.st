UndefinedObject extend [
  isEmptyOrNil [ ^true ]
]
