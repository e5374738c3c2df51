"A stream on a file, of bytes or of characters in UTF-8. Its position and size count bytes.
 Collection holds bytes that were read ahead, from the place in the file that offset tells."
PositionableStream subclass: FileStream [
  | store handle name mode isBinary offset |
  FileStream class >> read [ ^#read ]
  FileStream class >> write [ ^#write ]
  FileStream class >> append [ ^#append ]
  FileStream class >> readWrite [ ^#readWrite ]
  FileStream class >> open: path mode: mode [
    | name store known |
    name := path asFileReference pathString.
    store := path asFileReference store.
    known := #(read write append readWrite) at: (#('r' 'w' 'a' 'r+') indexOf: mode) ifAbsent: [ mode asSymbol ].
    (store kindOf: name) == #directory ifTrue: [
      ^FileException signalOnFile: name because: 'it is a directory' ].
    ^self basicNew setHandle: (store open: name mode: known) in: store name: name mode: known
  ]
  FileStream class >> open: path mode: mode ifFail: failBlock [
    ^[ self open: path mode: mode ] on: FileException do: [ :error | failBlock value ]
  ]
  FileStream class >> standardInput [ ^self basicNew setHandle: 0 in: Files name: 'stdin' mode: #read ]
  FileStream class >> stdin [ ^Smalltalk at: #stdin ]
  FileStream class >> stdout [ ^Smalltalk at: #stdout ]
  FileStream class >> stderr [ ^Smalltalk at: #stderr ]

  "The ANSI standard's constructors"
  FileStream class >> read: path [ ^self open: path mode: #read ]
  FileStream class >> read: path type: type [ ^(self read: path) externalType: type ]
  FileStream class >> write: path [ ^self write: path mode: #create ]
  FileStream class >> write: path mode: mode [ ^self write: path mode: mode check: false type: #text ]
  FileStream class >> write: path mode: mode check: check type: type [
    "With check, the file must be new for #create, and must exist for #append and #truncate."
    (#(create append truncate) includes: mode) ifFalse: [ ^self error: 'unknown file mode ' , mode printString ].
    (check and: [ path asFileReference exists = (mode == #create) ]) ifTrue: [
      ^FileException
        signalOnFile: path asString
        because: (mode == #create ifTrue: [ 'it exists already' ] ifFalse: [ 'it does not exist' ]) ].
    ^(self open: path mode: (mode == #append ifTrue: [ #append ] ifFalse: [ #write ])) externalType: type
  ]

  "Squeak's constructors"
  FileStream class >> fileNamed: path [ ^self open: path mode: #readWrite ]
  FileStream class >> readOnlyFileNamed: path [ ^self read: path ]
  FileStream class >> oldFileNamed: path [ (self read: path) close. ^self fileNamed: path ]
  FileStream class >> newFileNamed: path [ ^self write: path mode: #create check: true type: #text ]
  FileStream class >> forceNewFileNamed: path [ ^self write: path ]
  FileStream class >> fileNamed: path do: action [ ^(self fileNamed: path) closeAfter: action ]
  FileStream class >> readOnlyFileNamed: path do: action [ ^(self read: path) closeAfter: action ]
  FileStream class >> forceNewFileNamed: path do: action [ ^(self write: path) closeAfter: action ]
  FileStream class >> fileIn: path [ ^FileIn path: path asFileReference pathString ]

  setHandle: anInteger in: aStore name: path mode: aSymbol [
    store := aStore.
    handle := anInteger.
    name := path.
    mode := aSymbol.
    isBinary := false.
    self emptyBufferAt: (mode == #append ifTrue: [ self size ] ifFalse: [ 0 ])
  ]
  emptyBufferAt: place [ self on: #[]. offset := place ]
  handle [ ^handle ifNil: [ FileException signalOnFile: name because: 'the stream is closed' ] ]

  name [ ^name ]
  isExternalStream [ ^true ]
  isBinary [ ^isBinary ]
  isText [ ^isBinary not ]
  binary [ isBinary := true ]
  ascii [ isBinary := false ]
  text [ self ascii ]
  externalType [ ^isBinary ifTrue: [ #binary ] ifFalse: [ #text ] ]
  externalType: type [
    (#(binary text) includes: type) ifFalse: [ ^self error: 'unknown file type ' , type printString ].
    isBinary := type == #binary
  ]
  collectionSpecies [ ^isBinary ifTrue: [ ByteArray ] ifFalse: [ String ] ]
  printOn: out [ out nextPutAll: 'a FileStream on '; print: name ]

  closed [ ^handle isNil ]
  isOpen [ ^handle notNil ]
  close [
    | open |
    open := handle ifNil: [ ^self ].
    handle := nil.
    self emptyBufferAt: self position.
    open = 0 ifFalse: [ store close: open ]
  ]
  closeAfter: action [ ^[ action value: self ] ensure: [ self close ] ]
  flush [ store flush ]

  size [ ^store sizeOf: self handle ]
  position [ ^offset + position ]
  position: place [
    (place between: offset and: offset + readLimit) ifTrue: [ position := place - offset. ^self ].
    self checkPosition: place; seekTo: place
  ]
  seekTo: place [ store seek: self handle to: place. self emptyBufferAt: place ]
  skip: count [
    "Counts characters in text."
    count >= 0 ifTrue: [ self next: count. ^self ].
    count negated timesRepeat: [
      [ self position = 0 ifTrue: [ ^self ].
        self position: self position - 1.
        self atEnd not and: [ self isText and: [ (collection at: position + 1) >> 6 = 2 ] ] ] whileTrue ]
  ]
  truncate [ self truncate: self position ]
  truncate: size [ store truncate: self handle to: size. self seekTo: (self position min: size) ]

  "Reading"
  readAhead [
    "Keeps the bytes that are not yet read, and tells whether more came."
    | bytes |
    handle = 0 ifTrue: [ store flush ].
    bytes := store read: self handle count: 16384.
    offset := offset + position.
    self on: (position = readLimit ifTrue: [ bytes ] ifFalse: [ (collection allButFirst: position) , bytes ]).
    ^bytes notEmpty
  ]
  atEnd [ ^position >= readLimit and: [ self canRead not or: [ self readAhead not ] ] ]
  canRead [ ^mode == #read or: [ mode == #readWrite ] ]
  peek [
    | byte width |
    self atEnd ifTrue: [ ^nil ].
    byte := collection at: position + 1.
    isBinary ifTrue: [ ^byte ].
    byte < 128 ifTrue: [ ^Character value: byte ].
    width := self widthAt: byte.
    [ position + width > readLimit and: [ self readAhead ] ] whileTrue.
    ^(self decode: (collection copyFrom: position + 1 to: (position + width min: readLimit))) first
  ]
  next [
    | element |
    element := self peek ifNil: [ ^nil ].
    position := position + (isBinary ifTrue: [ 1 ] ifFalse: [ self widthAt: (collection at: position + 1) ]).
    ^element
  ]
  nextByte [ ^self atEnd ifFalse: [ collection at: (position := position + 1) ] ]
  peekBack [ ^self position > 0 ifTrue: [ self skip: -1; next ] ]
  widthAt: leadByte [ ^leadByte < 192 ifTrue: [ 1 ] ifFalse: [ (leadByte >> 4) - 11 max: 2 ] ]
  decode: bytes [
    ^bytes utf8DecodedIfInvalid: [ FileException signalOnFile: name because: 'the text is not valid UTF-8' ]
  ]
  next: count [ ^self nextOneByOne: count ]
  upToEnd [
    | bytes |
    bytes := ByteArray streamContents: [ :out |
      [ self atEnd ] whileFalse: [ out nextPutAll: (super next: readLimit) ] ].
    ^isBinary ifTrue: [ bytes ] ifFalse: [ self decode: bytes ]
  ]
  contents [
    | place |
    handle = 0 ifTrue: [ ^self upToEnd ].
    self canRead ifFalse: [
      self flush.
      ^(FileStream read: (FileReference path: name in: store) type: self externalType)
        closeAfter: [ :reader | reader upToEnd ] ].
    place := self position.
    ^[ self reset; upToEnd ] ensure: [ self position: place ]
  ]
  contentsOfEntireFile [ ^self closeAfter: [ :file | file contents ] ]

  "Writing"
  nextPut: element [
    self nextPutAll: (element isInteger ifTrue: [ ByteArray with: element ] ifFalse: [ String with: element ]).
    ^element
  ]
  nextPutByte: byte [ ^self nextPut: byte ]
  nextPutAll: elements [
    | bytes |
    (elements isString or: [ elements isByteArray ]) ifFalse: [ ^super nextPutAll: elements ].
    mode == #read ifTrue: [ ^FileException signalOnFile: name because: 'it is open only for reading' ].
    bytes := (elements isString and: [ self isText ])
      ifTrue: [ elements utf8Encoded ]
      ifFalse: [ elements asByteArray ].
    readLimit > 0 ifTrue: [ self seekTo: self position ].
    store write: self handle bytes: bytes count: bytes size.
    offset := offset + bytes size.
    ^elements
  ]
  localName [ ^name asFileReference basename ]
]
