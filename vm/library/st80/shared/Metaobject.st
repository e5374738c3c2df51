Metaobject extend [
  Metaobject class >> new [ ^self basicNew initialize; yourself ]

  "Replaces that of the shared source. A layer must be no object's species, or the object would
   differ from its equals, and what is collected from it would have the metaobject too."
  adopt: layer [
    (layer lookup: #species) == (Object lookup: #species)
      ifTrue: [ layer install: (Object lookup: #speciesBeneathLayers) as: #species ].
    Metaobject owners at: layer put: self.
    ^layers at: layer superclass put: layer
  ]
]
