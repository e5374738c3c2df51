"The percent-encoding of RFC 3986, over UTF-8."
Object subclass: ZnPercentEncoder [
  | safeSet |
  initialize [ safeSet := '' ]
  "Characters to leave as they are, besides those that are never reserved."
  safeSet: characters [ safeSet := characters ]

  encode: text [
    ^String streamContents: [ :out |
      text do: [ :each |
        (each isSafeForHTTP or: [ safeSet includes: each ])
          ifTrue: [ out nextPut: each ]
          ifFalse: [ each asString utf8Encoded do: [ :byte | out nextPut: $%; nextPutAll: (byte printStringHexPadded: 2) ] ] ] ]
  ]
  decode: text [
    | in |
    in := text utf8Encoded asString readStream.
    ^(ByteArray streamContents: [ :out |
      in do: [ :each | out nextPut: (each == $% ifTrue: [ self byteFor: (in next: 2) ] ifFalse: [ each value ]) ] ]) utf8Decoded
  ]
  byteFor: digits [
    (digits size = 2 and: [ digits allSatisfy: [ :each | each isDigit: 16 ] ]) ifFalse: [
      ^ZnCharacterEncodingError signal: '% must be followed by two hexadecimal digits, not ' , digits printString ].
    ^Integer readFrom: digits base: 16
  ]
]
