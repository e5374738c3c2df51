"Characters, strings, symbols and streams, where Pharo and GNU Smalltalk agree."
CollectionTestCase subclass: TextTest [
  testCharacters [
    self assert: $A value equals: 65.
    self assert: $F digitValue equals: 15.
    self assert: (Character digitValue: 11) equals: $B.
    self assert: ('a1 E_' select: [ :each | each isAlphaNumeric ]) equals: 'a1E'.
    self assert: $a printString equals: '$a'
  ]
  testPrinting [
    self assert: 'it''s' printString equals: '''it''''s'''.
    self assert: 'it''s' displayString equals: 'it''s'.
    self assert: #at:put: printString equals: '#at:put:'.
    self assert: #'a b' printString equals: '#''a b'''.
    self assert: (1 -> 'a') printString equals: '1->''a'''
  ]
  testSymbols [
    self assert: ('fo' , 'o') asSymbol == #foo.
    self assert: (#(#foo #at:put: #+) collect: [ :each | each numArgs ]) equals: #(0 2 1).
    self assert: #at:put: keywords size equals: 2.
    self should: [ #foo at: 1 put: $a ] raise: Error
  ]
  testSearchingAndSplitting [
    self assert: ('banana' indexOfSubCollection: 'an' startingAt: 3) equals: 4.
    self assert: ('banana' indexOf: $x) equals: 0.
    self assert: ('banana' copyReplaceAll: 'an' with: 'o') equals: 'booa'.
    self assert: (',a,,b c' subStrings: ', ') holds: #('a' 'b' 'c').
    self assert: '  a b ' trimSeparators equals: 'a b'.
    self assert: (#('a' 'b') join: ', ') equals: 'a, b'
  ]
  testWildcards [
    self assert: ('a*c#' match: 'abcbcd').
    self assert: ('*' match: '').
    self deny: ('a*c' match: 'abcd')
  ]
  testPercents [
    self assert: '%2 %1%% %<y|n>3' % { 1. 'b'. false } equals: 'b 1% n'.
    self assert: ('%1!' bindWith: 'a') equals: 'a!'
  ]
  testReading [
    | in |
    in := ReadStream on: 'one two--three'.
    self assert: (in upTo: $ ) equals: 'one'.
    self deny: (in peekFor: $x).
    self assert: (in upToAll: '--') equals: 'two'.
    self assert: (in next: 2) equals: 'th'.
    in skip: -1.
    self assert: in upToEnd equals: 'hree'.
    self assert: in peek isNil.
    self should: [ in position: 99 ] raise: Error
  ]
  testWriting [
    | out |
    out := WriteStream with: 'a' copy.
    out nextPutAll: #bc; print: 'd'; space; next: 20 put: $x.
    out << 12.
    self assert: out contents equals: 'abc''d'' xxxxxxxxxxxxxxxxxxxx12'
  ]
  testReadingWhatWasWritten [
    | stream |
    stream := ReadWriteStream on: (Array new: 1).
    stream nextPutAll: #(1 2 3); reset; nextPut: 9.
    self assert: stream next equals: 2.
    self assert: stream contents equals: #(9 2 3)
  ]
  testGenerator [
    | squares |
    squares := Generator on: [ :out | 1 to: 3 do: [ :n | out yield: n * n ] ].
    self assert: { squares next. squares peek. squares next. squares next. squares atEnd }
      equals: #(1 4 4 9 true)
  ]
]
