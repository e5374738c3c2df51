BlockClosure extend [
  split: sequence [ ^sequence splitWhere: self ]
  ascending [ ^SortFunction on: self ]
  descending [ ^self ascending reversed ]
  asSortFunction [ ^self ascending ]
]
