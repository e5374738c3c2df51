Future extend [
  "It would pass initialize on."
  Future class >> new [ ^self basicNew ]
]
