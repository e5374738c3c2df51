"Remembers values by key. When it has too many, it forgets the one that was used longest ago."
Object subclass: LRUCache [
  | links order maximumWeight factory hits misses |
  initialize [ maximumWeight := 16. hits := misses := 0. self removeAll ]
  maximumWeight: count [ maximumWeight := count ]
  factory: aBlock [ factory := aBlock ]
  size [ ^links size ]
  totalWeight [ ^self size ]
  hits [ ^hits ]
  misses [ ^misses ]
  includesKey: key [ ^links includesKey: key ]
  keys [ ^links keys ]
  keysAndValuesDo: action [ order do: [ :entry | action value: entry key value: entry value ] ]

  at: key [ ^self at: key ifAbsentPut: (factory ifNil: [ [ KeyNotFound signalFor: key in: self ] ]) ]
  at: key ifAbsentPut: valueBlock [
    (self includesKey: key) ifTrue: [ hits := hits + 1. ^self at: key put: (links at: key) value value ].
    misses := misses + 1.
    ^self at: key put: (valueBlock cull: key)
  ]
  at: key put: value [
    self removeKey: key ifAbsent: [ ].
    links at: key put: (order addLast: key -> value).
    [ self size > maximumWeight ] whileTrue: [ self removeKey: order first key ].
    ^value
  ]
  removeKey: key [ ^self removeKey: key ifAbsent: [ KeyNotFound signalFor: key in: self ] ]
  removeKey: key ifAbsent: absentBlock [ ^(order removeLink: (links removeKey: key ifAbsent: [ ^absentBlock value ])) value value ]
  removeAll [ links := Dictionary new. order := DoubleLinkedList new ]
]
