"An assertion of a test did not hold. It is no Error, so the code under test does not catch it by mistake."
Exception subclass: TestFailure [
  isResumable [ ^false ]
]
