"Files that exist only in memory, with the protocol of Files. Entries maps each full name to #directory or to
a stream that holds the file's bytes. A handle is that stream -> a position."
Object subclass: MemoryStore [
  | entries fileSystem |
  initialize [ entries := Dictionary with: '/' -> #directory ]
  workingDirectory [ ^'/' ]
  flush [ ]

  fileAt: path [ ^FileReference path: path in: self ]
  entryAt: path [
    ^entries at: (self fileAt: path) fullName
      ifAbsent: [ FileDoesNotExistException signalOnFile: path because: 'it does not exist' ]
  ]
  at: path put: entry [
    | file |
    file := self fileAt: path.
    file parent isDirectory ifFalse: [ ^FileException signalOnFile: path because: 'its directory is missing' ].
    ^entries at: file fullName put: entry
  ]
  kindOf: path [
    ^entries at: (self fileAt: path) fullName
      ifPresent: [ :entry | entry == #directory ifTrue: [ entry ] ifFalse: [ #file ] ]
  ]
  namesBelow: path [
    | prefix |
    (self entryAt: path) == #directory ifFalse: [ ^#() ].
    prefix := ((self fileAt: path) fullName withoutSuffix: '/') , '/'.
    ^entries keys sort
      select: [ :each | each size > prefix size and: [ each beginsWith: prefix ] ]
      thenCollect: [ :each | each withoutPrefix: prefix ]
  ]
  entriesOf: path [ ^(self namesBelow: path) reject: [ :each | each includes: $/ ] ]
  makeDirectory: path [
    (self kindOf: path) ifNotNil: [ ^FileException signalOnFile: path because: 'it exists already' ].
    self at: path put: #directory
  ]
  remove: path [
    (self namesBelow: path) ifNotEmpty: [ ^FileException signalOnFile: path because: 'it is not empty' ].
    entries removeKey: (self fileAt: path) fullName
  ]
  rename: path to: newPath [
    | children |
    (self fileAt: path) = (self fileAt: newPath) ifTrue: [ ^self ].
    children := self entriesOf: path.
    self at: newPath put: (self entryAt: path).
    children do: [ :each | self rename: path , '/' , each to: newPath , '/' , each ].
    self remove: path
  ]

  open: path mode: mode [
    | bytes |
    (mode == #write or: [ mode ~~ #read and: [ (self kindOf: path) isNil ] ])
      ifTrue: [ self at: path put: (ReadWriteStream on: ByteArray new) ].
    bytes := self entryAt: path.
    ^bytes -> (mode == #append ifTrue: [ bytes size ] ifFalse: [ 0 ])
  ]
  close: handle [ ]
  sizeOf: handle [ ^handle key size ]
  seek: handle to: offset [ handle value: offset ]
  with: handle do: action [
    | answer |
    answer := action value: (handle key position: handle value; yourself).
    handle value: handle key position.
    ^answer
  ]
  read: handle count: count [ ^self with: handle do: [ :bytes | bytes next: count ] ]
  write: handle bytes: more count: count [ self with: handle do: [ :bytes | bytes next: count putAll: more ] ]
  truncate: handle to: size [ handle key with: (handle key contents forceTo: size paddingWith: 0) ]
  fileSystem [ ^fileSystem ifNil: [ fileSystem := FileSystem store: self ] ]
]
