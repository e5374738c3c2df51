"A failure after which a test can go on."
TestFailure subclass: ResumableTestFailure [
  isResumable [ ^true ]
]
