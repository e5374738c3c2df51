"A pair of numbers, x @ y. In arithmetic a number n stands for n @ n."
Object subclass: Point [
  | x y |

  Point class >> x: xValue y: yValue [ ^self basicNew setX: xValue setY: yValue ]
  Point class >> r: radius degrees: angle [ ^self x: radius * angle degreeCos y: radius * angle degreeSin ]

  setX: xValue setY: yValue [ x := xValue. y := yValue ]
  x [ ^x ]
  y [ ^y ]
  x: aNumber [ x := aNumber ]
  y: aNumber [ y := aNumber ]
  x: xValue y: yValue [ self setX: xValue setY: yValue ]

  + operand [ | other | other := operand asPoint. ^(x + other x) @ (y + other y) ]
  - operand [ | other | other := operand asPoint. ^(x - other x) @ (y - other y) ]
  * operand [ | other | other := operand asPoint. ^(x * other x) @ (y * other y) ]
  / operand [ | other | other := operand asPoint. ^(x / other x) @ (y / other y) ]
  // operand [ | other | other := operand asPoint. ^(x // other x) @ (y // other y) ]
  \\ operand [ | other | other := operand asPoint. ^(x \\ other x) @ (y \\ other y) ]
  adaptToNumber: number andSend: selector [ ^number @ number perform: selector with: self ]
  abs [ ^x abs @ y abs ]
  negated [ ^x negated @ y negated ]
  reciprocal [ ^x reciprocal @ y reciprocal ]
  sign [ ^x sign @ y sign ]
  transposed [ ^y @ x ]
  transpose [ ^self transposed ]
  rounded [ ^x rounded @ y rounded ]
  truncated [ ^x truncated @ y truncated ]
  floor [ ^x floor @ y floor ]
  ceiling [ ^x ceiling @ y ceiling ]
  roundTo: grid [ ^(self / grid) rounded * grid ]
  truncateTo: grid [ ^(self / grid) truncated * grid ]
  grid: grid [ ^self roundTo: grid ]
  translateBy: delta [ ^self + delta ]
  scaleBy: factor [ ^self * factor ]

  = other [ ^other isPoint and: [ x = other x and: [ y = other y ] ] ]
  hash [ ^(x hash hashMultiply + (y hash bitAnd: 16rFFFFFFF)) hashMultiply ]
  < other [ ^x < other asPoint x and: [ y < other asPoint y ] ]
  <= other [ ^x <= other asPoint x and: [ y <= other asPoint y ] ]
  > other [ ^other asPoint < self ]
  >= other [ ^other asPoint <= self ]
  between: low and: high [ ^self >= low and: [ self <= high ] ]
  closeTo: other precision: tolerance [ ^{ x. y } closeTo: { other x. other y } precision: tolerance ]
  max: other [ ^(x max: other x) @ (y max: other y) ]
  min: other [ ^(x min: other x) @ (y min: other y) ]
  min: high max: low [ ^(self min: high) max: low ]
  max [ ^x max: y ]
  min [ ^x min: y ]
  isZero [ ^x isZero and: [ y isZero ] ]
  isPoint [ ^true ]

  dotProduct: other [ ^x * other x + (y * other y) ]
  crossProduct: other [ ^x * other y - (y * other x) ]
  r [ ^(self dotProduct: self) sqrt ]
  theta [ ^self angle \\ Float twoPi ]
  degrees [ ^self theta radiansToDegrees ]
  dist: other [ ^(self - other) r ]
  distanceTo: other [ ^self dist: other ]
  squaredDistanceTo: other [ ^self - other dotProduct: self - other ]
  angle [ ^y arcTan: x ]
  leftRotated [ ^y @ x negated ]
  rightRotated [ ^y negated @ x ]
  normalized [ ^self / self r ]
  normal [ ^self rightRotated normalized ]
  fourNeighbors [ ^{ x + 1 @ y. x @ (y + 1). x - 1 @ y. x @ (y - 1) } ]
  eightNeighbors [
    ^{ x + 1 @ y. self + 1. x @ (y + 1). x - 1 @ (y + 1). x - 1 @ y. self - 1. x @ (y - 1). x + 1 @ (y - 1) }
  ]

  asPoint [ ^self ]
  asFloatPoint [ ^x asFloat @ y asFloat ]
  asIntegerPoint [ ^self truncated ]
  corner: corner [ ^Rectangle origin: self corner: corner ]
  extent: extent [ ^Rectangle origin: self extent: extent ]
  rectangle: other [ ^Rectangle point: self point: other ]

  printOn: aStream [
    aStream nextPut: $(; nextPutAll: (self textOf: x); nextPut: $@.
    "Without the space, @- would read as one selector."
    (y isNumber and: [ y negative ]) ifTrue: [ aStream space ].
    aStream nextPutAll: (self textOf: y); nextPut: $)
  ]
  storeOn: aStream [ self printOn: aStream ]
  textOf: coordinate [
    ^coordinate isFraction ifTrue: [ coordinate storeString ] ifFalse: [ coordinate printString ]
  ]

  isIntegerPoint [ ^x isInteger and: [ y isInteger ] ]
  isFloatPoint [ ^x isFloat and: [ y isFloat ] ]
  roundUpTo: grid [ ^(self / grid) ceiling * grid ]
  roundDownTo: grid [ ^(self / grid) floor * grid ]
  interpolateTo: other at: share [ ^self + (other - self * share) ]
  reflectedAbout: center [ ^center * 2 - self ]
  angleWith: other [ ^(self crossProduct: other) abs arcTan: (self dotProduct: other) ]
  isInsideRectangle: rectangle [ ^rectangle containsPoint: self ]
]
