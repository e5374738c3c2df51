"A URL or a relative reference, taken apart as RFC 3986 says. Nothing here fetches one.
The segments are decoded, and the last is $/ if the path ends in a slash."
Object subclass: ZnUrl [
  | scheme host port segments query fragment username password |
  ZnUrl class >> fromString: text [ ^self new parse: text ]
  initialize [ segments := OrderedCollection new. query := OrderedDictionary new ]
  postCopy [ segments := segments copy. query := query copy ]

  "Reading"
  parse: text [
    | parts |
    parts := text =~ '^(?:([a-zA-Z][a-zA-Z0-9+.-]*):)?(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?'.
    self scheme: (parts at: 1).
    (parts at: 2) ifNotNil: [ :authority | self parseAuthority: authority ].
    scheme == #mailto ifTrue: [ self parseAuthority: (parts at: 3) ] ifFalse: [ self parsePath: (parts at: 3) ].
    (((parts at: 4) ifNil: [ '' ]) substrings: '&') do: [ :pair | self parseQueryField: (pair copyReplacing: $+ withObject: $ ) ].
    fragment := (parts at: 5) ifNotNil: #urlDecoded
  ]
  parseAuthority: text [
    | parts |
    parts := text =~ '^(?:([^:@]*)(?::([^@]*))?@)?(\[[^\]]*\]|[^:]*)(?::(.+))?'.
    username := (parts at: 1) ifNotNil: #urlDecoded.
    password := (parts at: 2) ifNotNil: #urlDecoded.
    self host: ((parts at: 3) ifEmpty: [ nil ] ifNotEmpty: #urlDecoded).
    port := (parts at: 4) ifNotNil: [ :digits |
      digits isAllDigits ifTrue: [ digits asNumber ] ifFalse: [ self error: digits printString , ' is not the number of a port' ] ]
  ]
  parsePath: text [
    (text substrings: '/') do: [ :each | self addPathSegment: each urlDecoded ].
    ((text endsWith: '/') and: [ segments notEmpty ]) ifTrue: [ self closePath ]
  ]
  parseQueryField: text [
    query at: (text copyUpTo: $=) urlDecoded put: ((text includes: $=) ifTrue: [ (text copyAfter: $=) urlDecoded ])
  ]

  "Parts"
  scheme [ ^scheme ]
  scheme: name [ scheme := name ifNotNil: [ name asLowercase asSymbol ] ]
  host [ ^host ]
  host: name [ host := name ifNotNil: #asLowercase ]
  port [ ^port ]
  port: number [ port := number ]
  portOrDefault [ ^port ifNil: [ scheme == #https ifTrue: [ 443 ] ifFalse: [ 80 ] ] ]
  username [ ^username ]
  password [ ^password ]
  fragment [ ^fragment ]
  fragment: text [ fragment := text ]
  authority [ ^(host ifNil: [ '' ]) , (port ifNil: [ '' ] ifNotNil: [ ':' , port printString ]) ]
  hasScheme [ ^scheme notNil ]
  hasHost [ ^host notNil ]
  hasPort [ ^port notNil ]
  hasPath [ ^segments notEmpty ]
  hasQuery [ ^query notEmpty ]
  hasFragment [ ^fragment notNil ]
  isAbsolute [ ^self hasScheme and: [ self hasHost or: [ self isFile ] ] ]
  isRelative [ ^self isAbsolute not ]
  isFile [ ^scheme == #file ]
  query [ ^query ]
  queryAt: key [ ^query at: key asString ]
  queryAt: key ifAbsent: absentBlock [ ^query at: key asString ifAbsent: absentBlock ]
  queryAt: key put: value [ query at: key asString put: (value ifNotNil: #asString) ]

  segments [ ^segments ]
  pathSegments [ ^segments ]
  firstPathSegment [ ^segments at: 1 ifAbsent: nil ]
  lastPathSegment [ ^segments atLast: 1 ifAbsent: nil ]
  isDirectoryPath [ ^segments isEmpty or: [ segments last == $/ ] ]
  path [ ^(segments collect: [ :each | each == $/ ifTrue: [ '' ] ifFalse: [ each ] ]) joinUsing: $/ ]
  file [ ^self isDirectoryPath ifTrue: [ '' ] ifFalse: [ segments last ] ]
  closePath [ self isDirectoryPath ifFalse: [ segments addLast: $/ ] ]
  addPathSegments: names [ names do: [ :each | self addPathSegment: each ] ]
  addPathSegment: name [
    self lastPathSegment == $/ ifTrue: [ segments removeLast ].
    name = '.' ifTrue: [ ^self ].
    name = '..' ifFalse: [ ^segments addLast: name ].
    segments ifNotEmpty: [ segments removeLast ]
  ]

  "New URLs"
  / path [ ^self copy parsePath: path asString ]
  ? association [ ^self copy queryAt: association key put: association value; yourself ]
  & association [ ^self ? association ]
  withRelativeReference: text [
    | reference path |
    reference := text asUrl.
    reference hasScheme ifTrue: [ ^reference ].
    reference hasHost ifTrue: [ ^reference scheme: scheme; yourself ].
    path := text asString readStream upToAnyOf: '?#'.
    ^self copy resolvePath: path of: reference
  ]
  resolvePath: path of: reference [
    fragment := reference fragment.
    (path notEmpty or: [ reference hasQuery ]) ifTrue: [ query := reference query ].
    path isEmpty ifTrue: [ ^self ].
    path first == $/ ifTrue: [ segments removeAll ] ifFalse: [ segments ifNotEmpty: [ segments removeLast ] ].
    self parsePath: path.
    (#('.' '..') includes: ('/' , path copyAfterLast: $/)) ifTrue: [ self closePath ]
  ]

  asUrl [ ^self ]
  asZnUrl [ ^self ]
  asFileReference [ ^self isFile ifTrue: [ ('/' , self path) asFileReference ] ifFalse: [ self error: self printString , ' names no file' ] ]
  = other [ ^self class == other class and: [ self printString = other printString ] ]
  hash [ ^self printString hash ]

  printOn: out [
    scheme ifNotNil: [ out << scheme << $: ].
    (scheme ~~ #mailto and: [ self hasHost or: [ self isFile ] ]) ifTrue: [ out << '//' ].
    username ifNotNil: [
      out << username urlEncoded.
      password ifNotNil: [ out << $: << password urlEncoded ].
      out << $@ ].
    out << self authority.
    scheme == #mailto ifFalse: [ self printPathOn: out ].
    query associations withIndexDo: [ :each :index |
      out << (index = 1 ifTrue: [ $? ] ifFalse: [ $& ]) << (self encode: each key keeping: ':@/?,').
      each value ifNotNil: [ :value | out << $= << (self encode: value keeping: ':@/?,') ] ].
    fragment ifNotNil: [ out << $# << (self encode: fragment keeping: ':@/?,') ]
  ]
  printPathOn: out [
    segments ifEmpty: [ out << $/ ].
    segments do: [ :each | out << $/. each == $/ ifFalse: [ out << (self encode: each keeping: ':@!$&()*+,;=') ] ]
  ]
  encode: text keeping: safe [ ^ZnPercentEncoder new safeSet: safe; encode: text ]
]
