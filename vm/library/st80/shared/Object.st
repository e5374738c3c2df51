Object extend [
  "The species of an object that has metaobjects."
  speciesBeneathLayers [ ^Introspection namedClassOf: self ]
]
