Symbol extend [
  Symbol class >> hasInterned: text ifTrue: aBlock [
    aBlock value: ((self findInterned: text) ifNil: [ ^false ]).
    ^true
  ]
]
