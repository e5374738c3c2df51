Character extend [
  * count [ ^String new: count withAll: self ]
  isPathSeparator [ ^self == $/ ]
]
