Forwarder extend [
  "It would pass initialize on."
  Forwarder class >> new [ ^self basicNew ]
]
