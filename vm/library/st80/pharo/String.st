String extend [
  charactersExactlyMatching: other [
    | shorter |
    shorter := self size min: other size.
    1 to: shorter do: [ :index | (self at: index) == (other at: index) ifFalse: [ ^index - 1 ] ].
    ^shorter
  ]
  asHTMLString [ ^TextConverter escapeForHtml: self ]
  parseLiterals [ ^Compiler evaluate: '#(' , self , String lf , ')' ]
  romanNumber [ ^TextConverter valueOfRoman: self ]
  prefixMatchesRegexIgnoringCase: regex [ ^regex asRegexIgnoringCase matchesPrefix: self ]
  allRangesOfRegexMatches: regex [ ^regex asRegex matchingRangesIn: self ]

  String class >> findFirstInString: text inSet: flags startingAt: start [
    "The flags are 256 bytes, of which those that are not 0 stand for the characters to find."
    ^text findFirst: [ :each | (flags at: each value + 1 ifAbsent: [ 0 ]) ~= 0 ] startingAt: start
  ]

  string [ ^self ]
  asByteString [ ^self asString ]
  asOctetString [ ^self asString ]
  isOctetString [ ^self isByteString ]
  byteAt: index put: byte [ self at: index put: (Character value: byte). ^byte ]
  asHex [ ^self asByteArray hex asUppercase ]
  keywords [ ^self asSymbol keywords ]
  isValidGlobalName [ ^self isIdentifier and: [ self first isUppercase ] ]
  squeezeOutNumber [ ^NumberParser squeezeNumberOutOfString: self ]
  initialIntegerOrNil [ ^(self readStream nextWhile: #isDigit) asInteger ]
  numericSuffix [ ^self stemAndNumericSuffix last ]
  stemAndNumericSuffix [ | stem | stem := self trimRight: #isDigit. ^{ stem. (self allButFirst: stem size) asInteger ifNil: [ 0 ] } ]
  howManyMatch: other [ ^(1 to: (self size min: other size)) count: [ :index | (self at: index) == (other at: index) ] ]

  endsWith: suffix caseSensitive: exact [ ^exact ifTrue: [ self endsWith: suffix ] ifFalse: [ self asLowercase endsWith: suffix asLowercase ] ]
  endsWithAColon [ ^self endsWith: ':' ]
  includesSubstring: part at: index [ ^self holds: part at: index ]
  indexOfFirstUppercaseCharacter [ ^self findFirst: #isUppercase ]
  lastSpacePosition [ ^self lastIndexOf: Character space ]
  findLastOccurrenceOfString: part startingAt: start [
    ^(self size - part size + 1 to: start by: -1) detect: [ :index | self holds: part at: index ] ifNone: [ 0 ]
  ]
  findAnySubstring: parts startingAt: start [ ^TextSearch firstOf: parts in: self from: start ]
  findBetweenSubstrings: separators [ ^TextSearch partsOf: self between: separators ]
  allRangesOfSubstring: part [ ^TextSearch rangesOf: part in: self ]
  findTokens: separators keep: kept [ ^TextSearch tokensOf: self between: separators keeping: kept ]
  findTokens: separators escapedBy: quotes [ ^TextSearch fieldsOf: self between: separators quotedBy: quotes ]
  copyReplaceTokens: old with: new [ ^TextSearch replaceWord: old with: new in: self ]
  lineIndicesDo: action [ TextSearch linesOf: self do: action ]
  lineNumberCorrespondingToIndex: index [ ^(self first: index) lineCount ]

  trimLeft: leftTest right: rightTest [ ^(self trimLeft: leftTest) trimRight: rightTest ]
  withoutLeadingBlanks [ ^self trimLeft ]
  withoutTrailingBlanks [ ^self trimRight ]
  withoutLeadingDigits [ ^self trimLeft: [ :each | each isDigit or: [ each isSeparator ] ] ]
  withoutTrailingDigits [ ^self trimRight: [ :each | each isDigit or: [ each isSeparator ] ] ]
  withoutTrailingNewlines [ ^self trimRight: #isLineBreak ]
  withNoLineLongerThan: width [ ^TextConverter wrap: self at: width ]
  escapeCharacter: quote [ ^self copyReplaceAll: quote asString with: quote , quote ]
  urlEncoded [ ^ZnPercentEncoder new encode: self ]
  urlDecoded [ ^ZnPercentEncoder new decode: self ]
  asUrl [ ^ZnUrl fromString: self ]
  asZnUrl [ ^self asUrl ]
  asMIMEType [ ^ZnMimeType fromString: self ]
  asZnMimeType [ ^self asMIMEType ]
  asUUID [ ^UUID fromString: self ]
]
