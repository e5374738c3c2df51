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
]
