SequenceableCollection extend [
  takeFirst: count [ ^self first: (count min: self size) ]
  overlappingPairsWithIndexDo: action [
    1 to: self size - 1 do: [ :index | action value: (self at: index) value: (self at: index + 1) value: index ]
  ]
]
