"What the compiler inlines here and not in SOM means the same as the message does."
Object subclass: Empty [
  ifNotNil: aBlock [ ^#own ]
]

Object subclass: Loops [
  down [
    | seen |
    seen := OrderedCollection new.
    7 to: 1 by: -3 do: [:each | seen add: each].
    1 to: 2 by: -1 do: [:each | seen add: #never].
    1 to: 0 by: -0.5 do: [:each | seen add: each].
    3/2 to: 0 by: -1 do: [:each | seen add: each].
    ^seen asArray
  ]

  short [
    | count |
    count := 0.
    [(count := count + 1) < 5] whileTrue.
    [(count := count + 2) > 10] whileFalse.
    [(count := count + 100) > 300 ifTrue: [^count]] repeat
  ]

  passing: value [
    ^{value ifNotNil: [:it | it].
      value ifNil: [#none] ifNotNil: [:it | {it}].
      value ifNotNil: [:it | [it := it printString] value. it] ifNil: [#none].
      (value ifNotNil: [:it | [it]]) value}
  ]

  find: wanted [ #(1 2 3) do: [:each | each = wanted ifTrue: [^#found]]. [^#absent] value ]
]

| loops |
loops := Loops new.
10 timesRepeat: [loops down; short; passing: 3; passing: nil; find: 2].
loops down printNl.
loops short printNl.
(loops passing: 3) printNl.
(loops passing: nil) printNl.
(loops passing: Empty new) printNl.
{loops find: 2. loops find: 4} printNl.
