"Orders by what a Symbol or a block answers for each element."
ComposedSortFunction subclass: PropertySortFunction [
  | order |
  initialize [ order := SortFunction default ]
  setOrder: aSortFunction [ order := aSortFunction ]
  collate: a with: b [ ^order collate: (base value: a) with: (base value: b) ]

  "It is the property that may be nil."
  undefinedFirst [ ^self copy setOrder: order undefinedFirst ]
  undefinedLast [ ^self copy setOrder: order undefinedLast ]
  reversed [ ^self copy setOrder: order reversed ]
]
