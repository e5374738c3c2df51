SystemDictionary extend [
  makeMatrix [ ^Array2D ]
  makeFloat64Array [ ^FloatArray ]
]
