"The class variables of a subclass are visible in each class that names it among its pools."
Object subclass: SharedPool [
  SharedPool class >> keys [ ^self classPool keys ]
  SharedPool class >> keysDo: aBlock [ self classPool keysDo: aBlock ]
  SharedPool class >> includesKey: name [ ^self classPool includesKey: name ]
]
