"The condition given to assert: was false."
Error subclass: AssertionFailure [ ]
