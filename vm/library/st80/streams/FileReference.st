"The name of a file or a directory, which need not exist, with Pharo's protocol."
Object subclass: FileReference [
  | path store |
  FileReference class >> path: text [ ^self path: text in: Files ]
  FileReference class >> path: text in: store [ ^self new setPath: text asString; setStore: store ]
  setStore: filesOrMemoryStore [ store := filesOrMemoryStore ]
  store [ ^store ]
  fileSystem [ ^store fileSystem ]
  withPath: text [ ^self class path: text in: store ]
  setPath: text [
    path := (text size > 1 and: [ text last == $/ ]) ifTrue: [ text allButLast ] ifFalse: [ text ]
  ]

  "Names"
  pathString [ ^path ]
  fullName [
    | absolute parts |
    absolute := self isAbsolute ifTrue: [ path ] ifFalse: [ store workingDirectory , '/' , path ].
    parts := OrderedCollection new.
    (absolute substrings: '/') do: [ :part |
      part = '..'
        ifTrue: [ parts isEmpty ifFalse: [ parts removeLast ] ]
        ifFalse: [ part = '.' ifFalse: [ parts addLast: part ] ] ].
    ^'/' , (parts joinUsing: $/)
  ]
  isAbsolute [ ^path beginsWith: '/' ]
  asAbsolute [ ^self withPath: self fullName ]
  asFileReference [ ^self ]
  asString [ ^path ]
  basename [ ^self fullName copyAfterLast: $/ ]
  basenameWithoutExtension [ ^self basename copyUpToLast: $. ]
  extension [ ^self basename copyAfterLast: $. ]
  withExtension: extension [ ^self parent / self basenameWithoutExtension , extension ]
  , extension [ ^self withPath: path , '.' , extension ]
  / child [
    ^self withPath: ((child asString beginsWith: '/')
      ifTrue: [ child ]
      ifFalse: [ (path withoutSuffix: '/') , '/' , child asString ])
  ]
  parent [ ^self withPath: (self / '..') fullName ]
  = other [ ^self class == other class and: [ store == other store and: [ self fullName = other fullName ] ] ]
  hash [ ^self fullName hash ]
  <= other [ ^self fullName <= other fullName ]
  printOn: out [ out nextPutAll: 'File @ '; nextPutAll: path ]

  "Asking"
  exists [ ^(store kindOf: path) notNil ]
  isFile [ ^(store kindOf: path) == #file ]
  isDirectory [ ^(store kindOf: path) == #directory ]
  size [ ^self readStreamDo: [ :in | in size ] ]
  childNames [ ^store entriesOf: path ]
  children [ ^self childNames collect: [ :name | self / name ] ]
  childrenMatching: pattern [ ^self children select: [ :each | pattern match: each basename ] ]
  files [ ^self children select: [ :each | each isFile ] ]
  directories [ ^self children select: [ :each | each isDirectory ] ]

  "Reading and writing. As in Pharo, a write stream starts at the beginning of the file, and keeps what it does not overwrite."
  contents [ ^self readStreamDo: [ :in | in upToEnd ] ]
  readStream [ ^FileStream read: self ]
  writeStream [ ^FileStream open: self mode: #readWrite ]
  appendStream [ ^FileStream write: self mode: #append ]
  binaryReadStream [ ^self readStream binary ]
  binaryWriteStream [ ^self writeStream binary ]
  readStreamDo: action [ ^self readStream closeAfter: action ]
  readStreamDo: action ifAbsent: absentBlock [
    ^self isFile ifTrue: [ self readStreamDo: action ] ifFalse: [ absentBlock value ]
  ]
  writeStreamDo: action [ ^self writeStream closeAfter: action ]
  binaryReadStreamDo: action [ ^self binaryReadStream closeAfter: action ]
  binaryWriteStreamDo: action [ ^self binaryWriteStream closeAfter: action ]
  fileIn [ ^store == Files ifTrue: [ FileIn path: path ] ifFalse: [ FileIn text: self contents ] ]

  "Making and removing"
  createDirectory [ store makeDirectory: path ]
  ensureCreateDirectory [
    self isDirectory ifFalse: [ self parent ensureCreateDirectory. self createDirectory ]
  ]
  ensureCreateFile [ self parent ensureCreateDirectory. self appendStream close ]
  delete [ store remove: path ]
  ensureDelete [ self exists ifTrue: [ self delete ] ]
  moveTo: target [ store rename: path to: target asFileReference pathString ]
  renameTo: name [ | target | target := self parent / name. self moveTo: target. path := target pathString ]
  copyTo: target [
    | bytes |
    bytes := self binaryReadStreamDo: [ :in | in upToEnd ].
    target asFileReference binaryWriteStreamDo: [ :out | out nextPutAll: bytes; truncate ]
  ]
  deleteAll [ self isDirectory ifTrue: [ self deleteAllChildren ]. self delete ]
  deleteAllChildren [ self children do: [ :each | each deleteAll ] ]
  ensureDeleteAll [ self exists ifTrue: [ self deleteAll ] ]
  deleteIfAbsent: absentBlock [ self exists ifTrue: [ self delete ] ifFalse: [ absentBlock value ] ]
  createFile [ self appendStream close ]

  allChildren [
    self isDirectory ifFalse: [ ^{ self } ].
    ^{ self } , (self children flatCollect: [ :each | each allChildren ])
  ]
  allFiles [ ^self allChildren select: [ :each | each isFile ] ]
  hasChildren [ ^self isDirectory and: [ self childNames notEmpty ] ]
  isReadable [ ^self exists ]
  isRoot [ ^self fullName = '/' ]
  resolve: child [ ^self / child ]
  ifExists: presentBlock [ ^self exists ifTrue: [ presentBlock cull: self ] ]
  ifAbsent: absentBlock [ ^self exists ifFalse: [ absentBlock value ] ]
  readStreamEncoded: encoding do: action [
    ^self binaryReadStreamDo: [ :in | action value: (ZnCharacterReadStream on: in encoding: encoding) ]
  ]
  writeStreamEncoded: encoding do: action [
    ^self binaryWriteStreamDo: [ :out | action value: (ZnCharacterWriteStream on: out encoding: encoding) ]
  ]

  fileNames [ ^self files collect: #basename ]
  directoryNames [ ^self directories collect: #basename ]
  filesMatching: pattern [ ^(self childrenMatching: pattern) select: #isFile ]
  allChildrenMatching: pattern [ ^self allChildren select: [ :each | pattern match: each basename ] ]
  allDirectories [ ^self allChildren select: #isDirectory ]
  pathName [ ^self fullName ]
  pathSegments [ ^self fullName substrings: '/' ]
  fileSize [ ^self size ]
  isRelative [ ^self isAbsolute not ]
  withoutExtension [ ^self parent / self basenameWithoutExtension ]
  resolveString: child [ ^self / child ]
  resolve [ ^self ]
  ensureDeleteAllChildren [ self exists ifTrue: [ self deleteAllChildren ] ]
  asUrl [ ^ZnUrl new scheme: #file; addPathSegments: self pathSegments; yourself ]
  asZnUrl [ ^self asUrl ]
]
