"An operation on numbers that has no result. Resuming gives it one."
Error subclass: ArithmeticError [
  isResumable [ ^true ]
]
