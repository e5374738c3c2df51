"The points from an origin, at the top left, up to but not including a corner."
Object subclass: Rectangle [
  | origin corner |

  Rectangle class >> origin: topLeft corner: bottomRight [
    ^self basicNew origin: topLeft corner: bottomRight
  ]
  Rectangle class >> origin: topLeft extent: extent [ ^self origin: topLeft corner: topLeft + extent ]
  Rectangle class >> center: center extent: extent [ ^self origin: center - (extent // 2) extent: extent ]
  Rectangle class >> point: first point: second [
    ^self origin: (first min: second) corner: (first max: second)
  ]
  Rectangle class >> left: left right: right top: top bottom: bottom [
    ^self origin: left @ top corner: right @ bottom
  ]
  Rectangle class >> encompassing: points [
    ^points inject: (points anyOne corner: points anyOne) into: [ :bounds :each | bounds encompass: each ]
  ]

  origin: topLeft corner: bottomRight [ origin := topLeft. corner := bottomRight ]
  origin [ ^origin ]
  origin: aPoint [ origin := aPoint ]
  corner [ ^corner ]
  corner: aPoint [ corner := aPoint ]
  extent [ ^corner - origin ]
  extent: aPoint [ corner := origin + aPoint ]
  width [ ^corner x - origin x ]
  height [ ^corner y - origin y ]
  area [ ^self hasPositiveExtent ifTrue: [ self width * self height ] ifFalse: [ 0 ] ]
  left [ ^origin x ]
  right [ ^corner x ]
  top [ ^origin y ]
  bottom [ ^corner y ]
  center [ ^origin + corner // 2 ]
  topLeft [ ^origin ]
  topRight [ ^self right @ self top ]
  bottomLeft [ ^self left @ self bottom ]
  bottomRight [ ^corner ]
  topCenter [ ^self center x @ self top ]
  bottomCenter [ ^self center x @ self bottom ]
  leftCenter [ ^self left @ self center y ]
  rightCenter [ ^self right @ self center y ]
  corners [ ^{ self topLeft. self bottomLeft. self bottomRight. self topRight } ]

  = other [ ^other isRectangle and: [ origin = other origin and: [ corner = other corner ] ] ]
  hash [ ^origin hash hashMultiply bitXor: corner hash ]
  isRectangle [ ^true ]
  hasPositiveExtent [ ^origin < corner ]
  containsPoint: aPoint [ ^origin <= aPoint and: [ aPoint < corner ] ]
  containsRect: other [ ^origin <= other origin and: [ other corner <= corner ] ]
  contains: other [ ^self containsRect: other ]
  intersects: other [ ^(self intersect: other) hasPositiveExtent ]

  intersect: other [ ^(origin max: other origin) corner: (corner min: other corner) ]
  intersect: other ifNone: aBlock [
    ^(self intersects: other) ifTrue: [ self intersect: other ] ifFalse: [ aBlock value ]
  ]
  merge: other [ ^(origin min: other origin) corner: (corner max: other corner) ]
  encompass: aPoint [ ^self merge: (aPoint corner: aPoint) ]
  translateBy: delta [ ^origin + delta corner: corner + delta ]
  scaleBy: factor [ ^origin * factor corner: corner * factor ]
  insetBy: delta [
    ^delta isRectangle
      ifTrue: [ origin + delta origin corner: corner - delta corner ]
      ifFalse: [ origin + delta corner: corner - delta ]
  ]
  expandBy: delta [
    ^self insetBy: (delta isRectangle ifTrue: [ delta scaleBy: -1 ] ifFalse: [ delta negated ])
  ]
  moveBy: delta [ origin := origin + delta. corner := corner + delta ]
  moveTo: aPoint [ self moveBy: aPoint - origin ]
  rounded [ ^origin rounded corner: corner rounded ]
  truncated [ ^origin truncated corner: corner truncated ]

  printOn: aStream [ aStream print: origin; nextPutAll: ' corner: '; print: corner ]
  storeOn: aStream [ aStream nextPut: $(; print: self; nextPut: $) ]
]
