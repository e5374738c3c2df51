"An array that does not keep its elements alive. The slot of one that was collected reads as nil."
ArrayedCollection subclass: WeakArray [
  <shape: #pointer>
  at: index [ ^(super at: index) value ]
  at: index put: element [ super at: index put: (WeakReference to: element). ^element ]
]
