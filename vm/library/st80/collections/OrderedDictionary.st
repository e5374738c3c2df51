"A Dictionary that remembers the order in which its keys were added. A removed Association stays in order
 until that is next read, so that removing takes constant amortised time."
Dictionary subclass: OrderedDictionary [
  | order |
  initialize: size [ super initialize: size. order := OrderedCollection new: size ]
  postCopy [ | entries | entries := self associations. self initialize: array size; addAll: entries ]
  atNewIndex: index put: entry [ order addLast: entry. super atNewIndex: index put: entry ]
  add: association [ self at: association key put: association value. ^association ]
  removeIndex: index [ super removeIndex: index. order size > (tally * 2 + 8) ifTrue: [ self liveOrder ] ]
  liveOrder [
    order size = tally ifFalse: [
      order := order select: [ :each | (array at: (self scanFor: each key)) == each ] ].
    ^order
  ]

  associationsDo: action [ self liveOrder do: action ]
  keyAtIndex: index [ ^(self liveOrder at: index) key ]
  indexOfKey: key [ ^self liveOrder identityIndexOf: (self associationAt: key ifAbsent: [ ^0 ]) ]
  orderedKeys [ ^self keys ]
  keysToPrint [ ^self keys ]
  = other [ ^super = other and: [ self keys = other keys ] ]
]
