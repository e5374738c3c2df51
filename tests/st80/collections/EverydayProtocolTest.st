"What packages for Pharo, Squeak, Cuis and GNU Smalltalk send to collections, strings and streams."
TestCase subclass: EverydayProtocolTest [
  testSortFunctions [
    self assert: (#(2 nil 1) sorted: #yourself ascending undefinedFirst) equals: #(nil 1 2).
    self assert: (#(2 nil 1) sorted: #yourself descending undefinedLast) equals: #(2 1 nil).
    self assert: ({ 1 -> nil. 2 -> 5 } sorted: #value ascending undefinedLast) first key equals: 2.
    self assert: (#(1 3 2) sorted: [ :a :b | (a - b) sign ] descending) equals: #(3 2 1)
  ]
  testWindowsAndPieces [
    self assert: (#(1 2 4 5 9) piecesCutWhere: [ :a :b | a + 1 < b ]) asArray equals: #((1 2) (4 5) (9)).
    self assert: (#(1 5 3 2) runningMax: 2) equals: #(5 5 3).
    self assert: (#(1 2 3) forceTo: 5 paddingStartWith: 0) equals: #(0 0 1 2 3).
    self assert: (#(1 2 3) polynomialEval: 10) equals: 321.
    self assert: (#(1 2 3) joinUsing: 0) equals: #(1 0 2 0 3).
    self assert: #((1 2) (3)) concatenation cumsum equals: #(1 3 6).
    self assert: (#(10 30) findBinary: [ :each | 20 - each ] do: #yourself ifNone: [ :a :b | a + b ]) equals: 40.
    self assert: (Array streamContents: [ :out | #(0 1) asDigitsToPower: 2 do: [ :each | out nextPut: each copy ] ])
      equals: #((0 0) (0 1) (1 0) (1 1))
  ]
  testAChangedKeyIsUnhealthy [
    | key set |
    set := Set with: (key := { 1 }).
    self assert: set isHealthy.
    self assert: ((2 to: 20) anySatisfy: [ :each | key at: 1 put: each. set isHealthy not ]).
    self assert: set rehash isHealthy
  ]
  testACacheForgetsWhatWasUsedLongestAgo [
    | cache |
    cache := LRUCache new maximumWeight: 2; factory: [ :key | key * 10 ].
    self assert: (#(1 2 1 3) collect: [ :each | cache at: each ]) equals: #(10 20 10 30).
    self assert: { cache keys sort. cache hits. cache misses } equals: #((1 3) 1 3)
  ]
  testSearchingText [
    self assert: ('a--b::c' findBetweenSubstrings: #('--' '::')) asArray equals: #('a' 'b' 'c').
    self assert: ('a+b c' findTokens: '+ ' keep: '+') asArray equals: #('a' '+' 'b' 'c').
    self assert: ('a,"b,""c",,d' findTokens: ',' escapedBy: '"') asArray equals: #('a' 'b,"c' '' 'd').
    self assert: ('an ant an' copyReplaceTokens: 'an' with: 'one') equals: 'one ant one'.
    self assert: ('one two three abcdefghi' withNoLineLongerThan: 7) lines equals: #('one two' 'three' 'abcdefg' 'hi').
    self assert: 'item12' stemAndNumericSuffix equals: #('item' 12).
    self assert: (' a' indexOfAnyOf: CharacterSet nonSeparators) equals: 2
  ]
  testGnuRegularExpressions [
    self assert: ('x a=12' =~ '(\w)=(\d+)') asArray equals: #('a' '12').
    self deny: ('abc' =~ '\d') matched.
    self assert: ('a=1 b=2' replacingRegex: '(\w)=(\d)' with: '%2=%1') equals: '1=a b=2'
  ]
  testARegularExpressionOnAStream [
    | in regex |
    in := 'a1 b22 c' readStream position: 2; yourself.
    regex := '(\d+)' asRegex.
    self assert: (regex searchStream: in).
    self assert: { regex subBeginning: 2. regex subEnd: 2. in upToEnd } equals: #((4) (6) ' c')
  ]
  testAWriteStreamKeepsTheRestOfAFile [
    | file other |
    file := FileSystem memory / 'log'.
    file writeStreamDo: [ :out | out << 'one' ]; writeStreamDo: [ :out | out setToEnd; << ' two' ].
    self assert: file contents equals: 'one two'.
    other := (file parent / 'short') writeStreamDo: [ :out | out << 'x' ]; yourself.
    other copyTo: file.
    self assert: file contents equals: 'x'
  ]
  testNumbersInBytes [
    | bytes |
    bytes := ByteArray streamContents: [ :out | out int16: -2; uint32: 258; nextLittleEndianNumber: 2 put: 1 ].
    self assert: bytes equals: #[255 254 0 0 1 2 1 0].
    self assert: (bytes readStream in: [ :in | { in int16. in uint32. in nextUint16BigEndian: false } ]) equals: #(-2 258 1).
    self assert: (bytes doubleAt: 1 put: 1.5 bigEndian: true; yourself) equals: #[63 248 0 0 0 0 0 0].
    self should: [ bytes shortAt: 1 put: 32768 bigEndian: true ] raise: Error.
    self assert: (Float32Array with: 0.1) first equals: 0.10000000149011612
  ]
  testLineEndings [
    self
      assert: (String streamContents: [ :out | (ZnNewLineWriterStream on: out) nextPutAll: 'a' , String crlf , 'b' , String cr ])
      equals: 'a' , String lf , 'b' , String lf
  ]

  "The cases are those of RFC 3986, 5.4.1."
  testResolvingAUrl [
    #('g' 'http://a/b/c/g' 'g/' 'http://a/b/c/g/' '/g' 'http://a/g' '?y' 'http://a/b/c/d;p?y' '#s' 'http://a/b/c/d;p?q#s'
      '.' 'http://a/b/c/' '../g' 'http://a/b/g' '../..' 'http://a/') pairsDo: [ :reference :expected |
        self assert: ('http://a/b/c/d;p?q' asUrl withRelativeReference: reference) printString equals: expected ]
  ]
  testThePartsOfAUrl [
    | url |
    url := 'HTTP://me:pw@Example.org:81/a%20b/%C3%A9?k=v+w#end' asUrl.
    self
      assert: { url scheme. url username. url host. url port. url path. url queryAt: #k. url fragment }
      equals: #(#http 'me' 'example.org' 81 'a b/é' 'v w' 'end').
    self assert: url printString asUrl equals: url.
    self should: [ '%4' urlDecoded ] raise: Error.
    self assert: 'Text/Plain; charset=ascii' asMIMEType charSet equals: 'ascii'
  ]
]
