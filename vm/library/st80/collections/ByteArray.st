"A fixed number of integers from 0 to 255."
ArrayedCollection subclass: ByteArray [
  <shape: #byte>
  ByteArray class >> new: size [ <primitive: 'Behavior>>basicNew:'> ^self basicNew: size ]
  ByteArray class >> readHexFrom: digits [
    ^self withAll: (digits pairsCollect: [ :high :low | high digitValue * 16 + low digitValue ])
  ]

  byteAt: index [ ^self at: index ]
  byteAt: index put: byte [ ^self at: index put: byte ]
  byteSize [ ^self size ]
  atAllPut: byte [ <primitive: 'Indexed>>atAllPut:'> super atAllPut: byte ]
  replaceFrom: start to: stop with: source startingAt: sourceStart [
    <primitive: 'Indexed>>replaceFrom:to:with:startingAt:'>
    super replaceFrom: start to: stop with: source startingAt: sourceStart
  ]
  copyFrom: start to: stop [ <primitive: 'Indexed>>copyFrom:to:'> ^super copyFrom: start to: stop ]
  asByteArray [ ^self ]
  asString [ ^self collect: [ :byte | Character value: byte ] as: String ]
  asInteger [ ^self inject: 0 into: [ :number :byte | number * 256 + byte ] ]
  utf8Decoded [ ^self utf8DecodedIfInvalid: [ self error: 'the bytes are not valid UTF-8' ] ]
  utf8DecodedIfInvalid: invalidBlock [ ^self utf8DecodedOrNil ifNil: [ invalidBlock value ] ]
  utf8DecodedOrNil [ <primitive: 'Text>>utf8Decoded'> ^nil ]
  base64Encoded [ ^Base64 encode: self ]
  hex [
    ^String streamContents: [ :out |
      self do: [ :byte |
        out nextPut: (Character digitValue: byte // 16) asLowercase.
        out nextPut: (Character digitValue: byte \\ 16) asLowercase ] ]
  ]
  isLiteral [ ^self class == ByteArray ]
  putOn: out [ out nextPutAll: self ]
  printOn: out [ out nextPutAll: '#['. self printOn: out delimiter: ' '. out nextPut: $] ]
  storeOn: out [ self printOn: out ]
  isByteArray [ ^true ]
  decodeWith: encoding [ ^encoding asZnCharacterEncoder decodeBytes: self ]
]
