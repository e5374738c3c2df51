"An Association that does not keep its key alive. The key reads as nil once it has been collected."
Association subclass: WeakKeyAssociation [
  key [ ^key value ]
  key: anObject [ key := WeakReference to: anObject ]
  key: aKey value: anObject [ self key: aKey; value: anObject ]
]
