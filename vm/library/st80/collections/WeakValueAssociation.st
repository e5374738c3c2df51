"An Association that does not keep its value alive. The value reads as nil once it has been collected."
Association subclass: WeakValueAssociation [
  value [ ^value value ]
  value: anObject [ value := WeakReference to: anObject ]
  key: aKey value: anObject [ self key: aKey; value: anObject ]
]
