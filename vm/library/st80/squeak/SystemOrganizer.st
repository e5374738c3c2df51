"The categories of a program's classes. A Monticello file-out starts by adding its own."
Object subclass: SystemOrganizer [
  | declared |

  initialize [ declared := OrderedCollection new ]
  addCategory: name [ (declared includes: name asSymbol) ifFalse: [ declared add: name asSymbol ] ]
  categoryOfElement: className [ ^(Smalltalk classNamed: className) ifNotNil: [ :class | class category ] ]
  classesInCategory: name [ ^Smalltalk programClasses select: [ :each | each category == name asSymbol ] ]
  listAtCategoryNamed: name [ ^(self classesInCategory: name) collect: [ :each | each name ] ]

  categories [
    Smalltalk programClasses do: [ :each | each category ifNotNil: [ :name | self addCategory: name ] ].
    ^declared asArray
  ]
]
