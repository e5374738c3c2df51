"A String in which each character has an Array of attributes. An attribute is any object, such as #bold."
ArrayedCollection subclass: Text [
  | string runs |
  Text class >> new: size [ ^self fromString: (String new: size) ]
  Text class >> fromString: string [ ^self string: string attributes: #() ]
  Text class >> string: string attribute: attribute [ ^self string: string attributes: { attribute } ]
  Text class >> string: string attributes: attributes [
    ^self string: string runs: (RunArray new: string size withAll: attributes asArray)
  ]
  Text class >> string: string runs: runs [ ^self basicNew setString: string asString setRuns: runs ]
  setString: aString setRuns: aRunArray [ string := aString. runs := aRunArray ]
  postCopy [ string := string copy. runs := runs copy ]

  string [ ^string ]
  runs [ ^runs ]
  size [ ^string size ]
  at: index [ ^string at: index ]
  at: index put: character [ ^string at: index put: character ]
  replaceFrom: start to: stop with: source startingAt: sourceStart [
    super replaceFrom: start to: stop with: source startingAt: sourceStart.
    source isText ifTrue: [ runs replaceFrom: start to: stop with: source runs startingAt: sourceStart ]
  ]
  attributesAt: index [ ^runs at: index ]
  addAttribute: attribute [ self addAttribute: attribute from: 1 to: self size ]
  addAttribute: attribute from: start to: stop [
    start to: stop do: [ :index | runs at: index put: ((runs at: index) union: { attribute }) ]
  ]
  allBold [ self addAttribute: #bold ]

  isText [ ^true ]
  asText [ ^self ]
  asString [ ^string ]
  displayString [ ^string ]
  = other [ ^other isText and: [ string = other string ] ]
  printOn: out [ out nextPutAll: 'a Text for '; print: string ]
]
