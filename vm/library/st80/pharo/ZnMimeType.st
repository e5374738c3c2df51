"A media type, such as text/plain;charset=utf-8. Its parameters do not count in comparisons."
Object subclass: ZnMimeType [
  | main sub parameters |
  ZnMimeType class >> main: type sub: subtype [ ^self new setMain: type sub: subtype ]
  ZnMimeType class >> fromString: text [
    | parts type |
    parts := (text substrings: ';') collect: #trimBoth.
    (parts notEmpty and: [ parts first includes: $/ ]) ifFalse: [ ^self error: text printString , ' is not a media type' ].
    type := self main: (parts first copyUpTo: $/) sub: (parts first copyAfter: $/).
    parts allButFirstDo: [ :each | type parameterAt: (each copyUpTo: $=) put: (each copyAfter: $=) ].
    ^type
  ]
  ZnMimeType class >> any [ ^self fromString: '*/*' ]
  ZnMimeType class >> textPlain [ ^self fromString: 'text/plain;charset=utf-8' ]
  ZnMimeType class >> textHtml [ ^self fromString: 'text/html;charset=utf-8' ]
  ZnMimeType class >> applicationJson [ ^self fromString: 'application/json' ]
  ZnMimeType class >> applicationXml [ ^self fromString: 'application/xml' ]
  ZnMimeType class >> applicationOctetStream [ ^self fromString: 'application/octet-stream' ]

  setMain: type sub: subtype [ main := type asLowercase. sub := subtype asLowercase. parameters := OrderedDictionary new ]
  postCopy [ parameters := parameters copy ]
  main [ ^main ]
  sub [ ^sub ]
  parameters [ ^parameters ]
  parameterAt: key put: value [ ^parameters at: key put: value ]
  charSet [ ^parameters at: 'charset' ifAbsent: nil ]
  matches: other [ ^(main match: other main) | (other main = '*') and: [ (sub match: other sub) | (other sub = '*') ] ]
  asMIMEType [ ^self ]
  asZnMimeType [ ^self ]
  = other [ ^self class == other class and: [ main = other main and: [ sub = other sub ] ] ]
  hash [ ^main hash bitXor: sub hash ]
  printOn: out [ out << main << $/ << sub. parameters keysAndValuesDo: [ :key :value | out << $; << key << $= << value ] ]
]
