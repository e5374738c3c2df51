SystemDictionary extend [
  makeSharedRandom [ ^Random ]

  "There is one kind of Float."
  makeFloatD [ ^Float ]
  makeFloatE [ ^Float ]
  makeFloatQ [ ^Float ]
  makeBoxedFloat64 [ ^Float ]
  makeSmallFloat64 [ ^Float ]
]
