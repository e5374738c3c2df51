"Puts nil before all else, if the direction is -1, or after."
ComposedSortFunction subclass: UndefinedSortFunction [
  | direction |
  setDirection: sign [ direction := sign ]
  collate: a with: b [
    (a isNil or: [ b isNil ]) ifFalse: [ ^base collate: a with: b ].
    ^a isNil asBit - b isNil asBit * direction
  ]
]
