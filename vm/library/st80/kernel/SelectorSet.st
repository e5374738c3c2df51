"The selectors of a class. Smalltalk-80 answers a Set for them and Pharo a sequence, so this is both:
 it keeps the order of the source, and add: leaves out what is already there."
OrderedCollection subclass: SelectorSet [
  SelectorSet class >> ofDistinct: anArray [ ^(self basicNew setCollection: anArray) extendTo: anArray size ]

  add: selector [ ^(self includes: selector) ifTrue: [ selector ] ifFalse: [ super add: selector ] ]
  select: aBlock [ ^self class ofDistinct: (self asArray select: aBlock) ]
  collect: aBlock [ ^self asArray collect: aBlock ]
  sorted: aBlock [ ^self asArray sorted: aBlock ]
]
