"A fault. Unless a handler deals with it, it ends the program."
Exception subclass: Error [
  isResumable [ ^false ]
]
