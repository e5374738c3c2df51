"A sequence of Characters. Strings are ordered by code point, and a String equals the Symbol that is spelled
 alike."
ArrayedCollection subclass: String [
  <shape: #character>
  String class >> new: size [ <primitive: 'Behavior>>basicNew:'> ^self basicNew: size ]
  String class >> fromString: text [ ^self withAll: text ]
  String class >> fromByteArray: bytes [ ^bytes asString ]
  String class >> value: code [ ^self with: (Character value: code) ]
  String class >> cr [ ^self with: Character cr ]
  String class >> lf [ ^self with: Character lf ]
  String class >> crlf [ ^self with: Character cr with: Character lf ]
  String class >> tab [ ^self with: Character tab ]
  String class >> space [ ^self with: Character space ]
  String class >> readFrom: literal [ ^TextConverter readLiteralFrom: literal readStream ]

  "Primitives"
  atAllPut: character [ <primitive: 'Indexed>>atAllPut:'> super atAllPut: character ]
  replaceFrom: start to: stop with: source startingAt: sourceStart [
    <primitive: 'Indexed>>replaceFrom:to:with:startingAt:'>
    super replaceFrom: start to: stop with: source startingAt: sourceStart
  ]
  copyFrom: start to: stop [ <primitive: 'Indexed>>copyFrom:to:'> ^super copyFrom: start to: stop ]
  , other [
    <primitive: 'Text>>,'>
    other isCollection ifTrue: [ ^super , other ].
    ^self error: 'only a collection can be joined to a String, not ' , other printString
  ]
  = other [ <primitive: 'Text>>='> ^false ]
  hash [ <primitive: 'Text>>hash'> ]
  threeWayCompareTo: other [
    <primitive: 'Text>>compare:'>
    ^self error: 'a String cannot be compared with ' , other printString
  ]
  indexOf: element startingAt: start [
    ^element isCharacter ifTrue: [ self findText: element startingAt: start ] ifFalse: [ 0 ]
  ]
  indexOfSubCollection: part startingAt: start [
    (part isString and: [ part notEmpty ]) ifFalse: [ ^super indexOfSubCollection: part startingAt: start ].
    ^self findText: part startingAt: start
  ]
  findText: text startingAt: start [
    <primitive: 'Text>>find:startingAt:'>
    ^start > self size ifTrue: [ 0 ] ifFalse: [ self errorSubscriptBounds: start ]
  ]
  asSymbol [ <primitive: 'Text>>asSymbol'> ]
  utf8Encoded [ <primitive: 'Text>>utf8Encoded'> ]
  numArgs [ ^self asSymbol numArgs ]

  "Comparing"
  < other [ ^(self threeWayCompareTo: other) < 0 ]
  > other [ ^(self threeWayCompareTo: other) > 0 ]
  <= other [ ^(self threeWayCompareTo: other) <= 0 ]
  >= other [ ^(self threeWayCompareTo: other) >= 0 ]
  between: low and: high [ ^low <= self and: [ self <= high ] ]
  max: other [ ^self >= other ifTrue: [ self ] ifFalse: [ other ] ]
  min: other [ ^self <= other ifTrue: [ self ] ifFalse: [ other ] ]
  compare: other [ ^self asLowercase compare: other asLowercase caseSensitive: true ]
  compare: other caseSensitive: exact [
    "1, 2 or 3 as I come before the other, with it or after it."
    ^exact ifTrue: [ (self threeWayCompareTo: other) + 2 ] ifFalse: [ self compare: other ]
  ]
  sameAs: other [ ^self asLowercase = other asLowercase ]
  caseInsensitiveLessOrEqual: other [ ^(self compare: other) <= 2 ]
  caseSensitiveLessOrEqual: other [ ^self <= other ]
  match: text [ ^Wildcards pattern: self asLowercase matches: text asLowercase ]

  "Testing"
  isString [ ^true ]
  isLiteral [ ^true ]
  isByteString [ ^self allSatisfy: [ :each | each isOctetCharacter ] ]
  isWideString [ ^self isByteString not ]
  isAsciiString [ ^self allSatisfy: [ :each | each isAscii ] ]
  isAllDigits [ ^self notEmpty and: [ self allSatisfy: [ :each | each isDigit ] ] ]
  isAllSeparators [ ^self allSatisfy: [ :each | each isSeparator ] ]
  isAllAlphaNumerics [ ^self notEmpty and: [ self allSatisfy: [ :each | each isAlphaNumeric ] ] ]
  isIdentifier [
    ^self notEmpty and: [
      self first isDigit not and: [ self allSatisfy: [ :each | each isAlphaNumeric or: [ each == $_ ] ] ] ]
  ]
  isSelector [
    self isEmpty ifTrue: [ ^false ].
    self last == $: ifTrue: [ ^(self allButLast splitOn: $:) allSatisfy: [ :each | each isIdentifier ] ].
    ^self isIdentifier or: [ self allSatisfy: [ :each | each isSpecial ] ]
  ]
  startsWithDigit [ ^self notEmpty and: [ self first isDigit ] ]
  endsWithDigit [ ^self notEmpty and: [ self last isDigit ] ]

  "Searching"
  findString: part [ ^self findString: part startingAt: 1 ]
  findString: part startingAt: start [ ^self indexOfSubCollection: part startingAt: start ]
  findString: part startingAt: start caseSensitive: exact [
    ^exact
      ifTrue: [ self findString: part startingAt: start ]
      ifFalse: [ self asLowercase findString: part asLowercase startingAt: start ]
  ]
  includesSubstring: part [ ^part isEmpty or: [ (self findString: part) > 0 ] ]
  includesSubstring: part caseSensitive: exact [
    ^part isEmpty or: [ (self findString: part startingAt: 1 caseSensitive: exact) > 0 ]
  ]
  includesSubString: part [ ^self includesSubstring: part ]
  beginsWith: prefix caseSensitive: exact [
    ^exact ifTrue: [ self beginsWith: prefix ] ifFalse: [ self asLowercase beginsWith: prefix asLowercase ]
  ]
  occurrencesOfString: part [ ^(self splitOnSubCollection: part) size - 1 ]
  findDelimiters: delimiters startingAt: start [
    ^self indexOfAnyOf: delimiters startingAt: start ifAbsent: [ self size + 1 ]
  ]
  skipDelimiters: delimiters startingAt: start [
    ^self
      found: (self findFirst: [ :each | (delimiters includes: each) not ] startingAt: start)
      ifAbsent: [ self size + 1 ]
  ]

  "Splitting and joining"
  substrings [ ^self substrings: Character separators ]
  substrings: separators [ ^(self findTokens: separators) asArray ]
  subStrings [ ^self substrings ]
  subStrings: separators [ ^self substrings: separators ]
  findTokens: separators [
    | set |
    set := separators isCharacter ifTrue: [ separators asString ] ifFalse: [ separators ].
    ^(self splitWhere: [ :each | set includes: each ]) reject: [ :each | each isEmpty ]
  ]
  lines [ ^Array streamContents: [ :out | self linesDo: [ :line | out nextPut: line ] ] ]
  linesDo: action [ self readStream linesDo: action ]
  lineCount [ ^self lines size ]
  lineNumber: index [ ^self lines at: index ifAbsent: nil ]
  splitCamelCase [ ^TextConverter wordsOfCamelCase: self ]
  copyUpToSubstring: part [ ^self readStream upToAll: part ]
  join: parts [ ^parts joinUsing: self ]
  repeat: count [ ^String streamContents: [ :out | count timesRepeat: [ out nextPutAll: self ] ] ]

  "Trimming and padding"
  trim [ ^self trimBoth ]
  trimmed [ ^self trimBoth ]
  trimSeparators [ ^self trimBoth ]
  withBlanksTrimmed [ ^self trimBoth ]
  trimBoth [ ^self trimLeft trimRight ]
  trimLeft [ ^self trimLeft: [ :each | each isSeparator ] ]
  trimRight [ ^self trimRight: [ :each | each isSeparator ] ]
  trimBoth: test [ ^(self trimLeft: test) trimRight: test ]
  trimLeft: test [
    ^self copyFrom: (self detectIndex: [ :each | (test value: each) not ] ifNone: [ self size + 1 ])
  ]
  trimRight: test [ ^self first: (self findLast: [ :each | (test value: each) not ]) ]
  withoutPrefix: prefix [
    ^(self beginsWith: prefix) ifTrue: [ self allButFirst: prefix size ] ifFalse: [ self ]
  ]
  withoutSuffix: suffix [
    ^(self endsWith: suffix) ifTrue: [ self allButLast: suffix size ] ifFalse: [ self ]
  ]
  padLeftTo: size [ ^self padLeftTo: size with: Character space ]
  padLeftTo: size with: pad [ ^(String new: (size - self size max: 0) withAll: pad) , self ]
  padRightTo: size [ ^self padRightTo: size with: Character space ]
  padRightTo: size with: pad [ ^self , (String new: (size - self size max: 0) withAll: pad) ]
  truncateTo: size [ ^self first: (size min: self size) ]
  contractTo: size [
    (self size <= size or: [ size < 5 ]) ifTrue: [ ^self truncateTo: size ].
    ^(self first: size - 2 // 2) , '...' , (self last: size - 3 // 2)
  ]
  surroundedBy: text [ ^text , self , text ]
  surroundedBySingleQuotes [ ^self surroundedBy: '''' ]
  withoutQuoting [
    ^(self size > 1 and: [ self first == self last and: [ '''"' includes: self first ] ])
      ifTrue: [ self copyFrom: 2 to: self size - 1 ]
      ifFalse: [ self ]
  ]
  withSeparatorsCompacted [ ^self copyWithRegex: '\s+' matchesReplacedWith: ' ' ]
  truncateWithElipsisTo: size [
    ^self size <= size ifTrue: [ self ] ifFalse: [ (self first: (size - 3 max: 0)) , '...' ]
  ]

  "Converting"
  asString [ ^self ]
  displayString [ ^self asString ]
  asUppercase [ ^self collect: [ :each | each asUppercase ] ]
  asLowercase [ ^self collect: [ :each | each asLowercase ] ]
  translateToUppercase [ self replaceFrom: 1 to: self size with: self asUppercase ]
  translateToLowercase [ self replaceFrom: 1 to: self size with: self asLowercase ]
  capitalized [ ^(self truncateTo: 1) asUppercase , (self copyFrom: 2) ]
  uncapitalized [ ^(self truncateTo: 1) asLowercase , (self copyFrom: 2) ]
  withFirstCharacterDownshifted [ ^self uncapitalized ]
  asPlural [ ^self , 's' ]
  asPluralBasedOn: amount [
    ^(amount isCollection ifTrue: [ amount size ] ifFalse: [ amount ]) = 1
      ifTrue: [ self ]
      ifFalse: [ self asPlural ]
  ]
  onlyLetters [ ^self select: [ :each | each isLetter ] ]
  asCharacter [ ^self first ]
  asCamelCase [ ^'' join: (self substrings collect: [ :word | word capitalized ]) ]
  asByteArray [ ^self collect: [ :each | each value ] as: ByteArray ]
  byteAt: index [ ^(self at: index) value ]
  byteSize [ ^self size ]
  asWideString [ ^self ]
  asNumber [ ^Number readFrom: self trimBoth readStream ]
  asInteger [ ^TextConverter firstIntegerIn: self ]
  asSignedInteger [ ^self asInteger ]
  asUnsignedInteger [ ^self asInteger ifNotNil: [ :number | number abs ] ]
  elementwise: selector with: operand [ ^self error: 'a String does no arithmetic' ]
  adaptToNumber: number andSend: selector [
    ^self error: 'the argument of ' , selector , ' must be a number, not ' , self printString
  ]
  base64Encoded [ ^self asByteArray base64Encoded ]
  base64Decoded [ ^Base64 decode: self ]
  withLineEndings: ending [ ^TextConverter text: self withLineEndings: ending ]
  withUnixLineEndings [ ^self withLineEndings: String lf ]
  withSqueakLineEndings [ ^self withLineEndings: String cr ]
  withInternalLineEndings [ ^self withLineEndings: String cr ]
  withInternetLineEndings [ ^self withLineEndings: String crlf ]
  replaceString: old withString: new [ ^self copyReplaceAll: old with: new ]
  withCRs [ ^self copyReplacing: $\ withObject: Character cr ]

  "Templates"
  format: arguments [ ^(Template on: self arguments: arguments) expandBraces ]
  % arguments [ ^(Template on: self arguments: arguments) expandPercents ]
  bindWithArguments: arguments [ ^self % arguments ]
  bindWith: a [ ^self % { a } ]
  bindWith: a with: b [ ^self % { a. b } ]
  bindWith: a with: b with: c [ ^self % { a. b. c } ]
  bindWith: a with: b with: c with: d [ ^self % { a. b. c. d } ]
  expandMacrosWithArguments: arguments [ ^(Template on: self arguments: arguments) expandAngles ]
  expandMacros [ ^self expandMacrosWithArguments: #() ]
  expandMacrosWith: a [ ^self expandMacrosWithArguments: { a } ]
  expandMacrosWith: a with: b [ ^self expandMacrosWithArguments: { a. b } ]
  expandMacrosWith: a with: b with: c [ ^self expandMacrosWithArguments: { a. b. c } ]
  expandMacrosWith: a with: b with: c with: d [ ^self expandMacrosWithArguments: { a. b. c. d } ]

  "Printing"
  putOn: out [ out nextPutAll: self ]
  printOn: out [ self storeOn: out ]
  storeOn: out [
    out nextPut: $'.
    self do: [ :each | each == $' ifTrue: [ out nextPut: each ]. out nextPut: each ].
    out nextPut: $'
  ]
  isInterned [ <primitive: 'Text>>isInterned'> ]

  "Regular expressions"
  asRegex [ ^RxMatcher forString: self ]
  asRegexIgnoringCase [ ^RxMatcher forString: self ignoreCase: true ]
  matchesRegex: regex [ ^regex asRegex matches: self ]
  matchesRegexIgnoringCase: regex [ ^regex asRegexIgnoringCase matches: self ]
  prefixMatchesRegex: regex [ ^regex asRegex matchesPrefix: self ]
  allRegexMatches: regex [ ^regex asRegex matchesIn: self ]
  regex: regex matchesDo: action [ regex asRegex matchesIn: self do: action ]
  regex: regex matchesCollect: transform [ ^regex asRegex matchesIn: self collect: transform ]
  copyWithRegex: regex matchesReplacedWith: text [ ^regex asRegex copy: self replacingMatchesWith: text ]
  copyWithRegex: regex matchesTranslatedUsing: transform [
    ^regex asRegex copy: self translatingMatchesUsing: transform
  ]
  ~ regex [ ^regex asRegex search: self ]
  copyReplacingAllRegex: regex with: text [ ^self copyWithRegex: regex matchesReplacedWith: text ]
  replacingAllRegex: regex with: text [ ^self copyWithRegex: regex matchesReplacedWith: text ]
  tokenize: regex [ ^(regex asRegex split: self) asArray ]
  asText [ ^Text fromString: self ]
]
