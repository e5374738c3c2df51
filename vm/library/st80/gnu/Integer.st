Integer extend [
  isBitSet: index [ ^(self bitAt: index) = 1 ]
  setBit: index [ ^self bitAt: index put: 1 ]
  clearBit: index [ ^self bitAt: index put: 0 ]
  alignTo: unit [ ^self roundUpTo: unit ]
]
