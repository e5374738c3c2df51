FileStream extend [
  "Filing in prints nothing, so there is nothing to switch. Answers the old setting."
  FileStream class >> verbose: aBoolean [ ^false ]
]
