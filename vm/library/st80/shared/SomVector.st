"What the sources that both dialects share mean by Vector."
OrderedCollection subclass: SomVector [
  append: anObject [ self addLast: anObject ]
  remove [ ^self removeLast ]
]
