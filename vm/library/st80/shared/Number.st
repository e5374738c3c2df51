Number extend [
  "SOM's meanings, for the sources that both dialects share: see spellings.txt."
  somPlus: aNumber [ ^self + aNumber ]
  somBetween: low and: high [ ^self > low and: [ self < high ] ]
  somDownTo: last do: aBlock [ self to: last by: -1 do: [ :each | aBlock value: each ] ]
]
