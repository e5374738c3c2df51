TestCase subclass: GeometryTest [
  testPoints [
    self assert: (1 @ 2) + 1 * (2 @ 3) equals: 4 @ 9.
    self assert: ((1 @ 1) dist: 4 @ 5) equals: 5.
    self assert: (1 @ 2) hash equals: (1.0 @ 2.0) hash.
    self assert: (1 @ -2) printString equals: '(1@ -2)'.
    self deny: (1 @ 5) < (2 @ 5)
  ]

  testARectangleExcludesItsCorner [
    | box |
    box := 0 @ 0 extent: 4 @ 2.
    self assert: (box containsPoint: 0 @ 0).
    self deny: (box containsPoint: 4 @ 1).
    self deny: (box intersects: (box translateBy: 4 @ 0)).
    self assert: (box intersect: (box translateBy: 1)) area equals: 3.
    self assert: (box merge: (box translateBy: 1)) equals: (0 @ 0 corner: 5 @ 3)
  ]
]
