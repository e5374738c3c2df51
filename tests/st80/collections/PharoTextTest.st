"Text and streams that follow Pharo, where GNU Smalltalk differs or has nothing."
CollectionTestCase subclass: PharoTextTest [
  testComparing [
    self assert: 'B' < 'a'.
    self assert: 'abc' equals: #abc.
    self assert: 'abc' hash equals: #abc hash.
    self assert: ('ABC' sameAs: 'abc').
    self should: [ 'a' < 3 ] raise: Error
  ]
  testSplittingAndJoining [
    self assert: ('a,,b,' splitOn: $,) holds: #('a' '' 'b' '').
    self assert: ('a::b' splitOn: '::') holds: #('a' 'b').
    self assert: ('a1b' splitOn: [ :each | each isDigit ]) holds: #('a' 'b').
    self assert: (', ' join: #(1 a 'b')) equals: '1, a, b'.
    self assert: 'a<r><l>b<r><r>c<l>' expandMacros lines equals: #('a' 'b' '' 'c')
  ]
  testTemplates [
    self assert: ('{2} \{{1}}' format: #(1 'b')) equals: 'b {1}'.
    self assert: ('{x}' format: { 'x' -> 3 } asDictionary) equals: '3'.
    self assert: ('<1p> <1s> <2?y:n>' expandMacrosWith: 'a' with: true) equals: '''a'' a y'
  ]
  testConverting [
    self assert: (#('x-12y' '7' 'x') collect: #asInteger) equals: #(-12 7 nil).
    self assert: ' 2.5' asNumber equals: 2.5.
    self assert: '' capitalized equals: ''.
    self assert: ('7' padLeftTo: 3 with: $0) equals: '007'.
    self assert: ('abcdefghij' contractTo: 7) equals: 'ab...ij'.
    self assert: 'é€' asUppercase utf8Encoded hex equals: 'c389e282ac'.
    self should: [ #[255] utf8Decoded ] raise: Error
  ]
  testBase64 [
    "The vectors of RFC 4648."
    #('' 'f' 'fo' 'foo' 'foob') with: #('' 'Zg==' 'Zm8=' 'Zm9v' 'Zm9vYg==') do: [ :plain :coded |
      self assert: plain asByteArray base64Encoded equals: coded.
      self assert: coded base64Decoded asString equals: plain ]
  ]
  testRegularExpressions [
    | regex |
    self assert: ('abab-12' matchesRegex: '(a|ab)+-[0-9]{1,2}').
    self deny: ('ab-123' matchesRegex: 'ab-\d{1,2}').
    self deny: ((String new: 30 withAll: $a) matchesRegex: '(a*)*b').
    self assert: ('one, two' allRegexMatches: '\b\w') holds: #('o' 't').
    self assert: ('<a><b>' copyWithRegex: '<.+?>' matchesReplacedWith: 'x') equals: 'xx'.
    regex := '([[:alpha:]]+)=([^;]*)' asRegex.
    self assert: (regex search: '1 key=v;').
    self assert: ((1 to: 3) collect: [ :index | regex subexpression: index ]) equals: #('key=v' 'key' 'v').
    #('(a' 'a)' '*' '[a' '[b-a]') do: [ :each | self should: [ each asRegex ] raise: RegexSyntaxError ]
  ]
  testGeneratorPassesOnAnError [
    self should: [ (Generator on: [ :out | 1 / 0 ]) next ] raise: ZeroDivide
  ]
  testAttributesSurviveCopying [
    | text |
    text := ('abcd' asText addAttribute: #bold from: 2 to: 3) , 'e'.
    self assert: text asString equals: 'abcde'.
    self assert: text runs runs equals: #(1 2 2).
    self assert: (text copyFrom: 3 to: 4) runs values equals: #((bold) ())
  ]
]
