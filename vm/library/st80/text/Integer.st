Integer extend [
  digitAt: place base: radix [
    "The digits are counted from the right, from 1."
    ^self abs // (radix raisedTo: place - 1) \\ radix
  ]
]
