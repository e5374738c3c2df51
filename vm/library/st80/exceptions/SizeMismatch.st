"Two collections that must have the same size do not."
Error subclass: SizeMismatch [
  standardMessageText [ ^'the collections differ in size' ]
]
