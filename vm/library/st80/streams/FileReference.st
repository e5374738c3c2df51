"The name of a file or a directory, which need not exist, with Pharo's protocol."
Object subclass: FileReference [
  | path |
  FileReference class >> path: text [ ^self new setPath: text asString ]
  setPath: text [
    path := (text size > 1 and: [ text last == $/ ]) ifTrue: [ text allButLast ] ifFalse: [ text ]
  ]

  "Names"
  pathString [ ^path ]
  fullName [
    | absolute parts |
    absolute := self isAbsolute ifTrue: [ path ] ifFalse: [ Files workingDirectory , '/' , path ].
    parts := OrderedCollection new.
    (absolute substrings: '/') do: [ :part |
      part = '..'
        ifTrue: [ parts isEmpty ifFalse: [ parts removeLast ] ]
        ifFalse: [ part = '.' ifFalse: [ parts addLast: part ] ] ].
    ^'/' , (parts joinUsing: $/)
  ]
  isAbsolute [ ^path beginsWith: '/' ]
  asAbsolute [ ^self class path: self fullName ]
  asFileReference [ ^self ]
  asString [ ^path ]
  basename [ ^self fullName copyAfterLast: $/ ]
  basenameWithoutExtension [ ^self basename copyUpToLast: $. ]
  extension [ ^self basename copyAfterLast: $. ]
  withExtension: extension [ ^self parent / self basenameWithoutExtension , extension ]
  , extension [ ^self class path: path , '.' , extension ]
  / child [
    ^self class path: ((child asString beginsWith: '/')
      ifTrue: [ child ]
      ifFalse: [ (path withoutSuffix: '/') , '/' , child asString ])
  ]
  parent [ ^self class path: (self / '..') fullName ]
  = other [ ^self class == other class and: [ self fullName = other fullName ] ]
  hash [ ^self fullName hash ]
  <= other [ ^self fullName <= other fullName ]
  printOn: out [ out nextPutAll: 'File @ '; nextPutAll: path ]

  "Asking"
  exists [ ^(Files kindOf: path) notNil ]
  isFile [ ^(Files kindOf: path) == #file ]
  isDirectory [ ^(Files kindOf: path) == #directory ]
  size [ ^self readStreamDo: [ :in | in size ] ]
  childNames [ ^Files entriesOf: path ]
  children [ ^self childNames collect: [ :name | self / name ] ]
  childrenMatching: pattern [ ^self children select: [ :each | pattern match: each basename ] ]
  files [ ^self children select: [ :each | each isFile ] ]
  directories [ ^self children select: [ :each | each isDirectory ] ]

  "Reading and writing. A write stream starts on an empty file."
  contents [ ^self readStreamDo: [ :in | in upToEnd ] ]
  readStream [ ^FileStream read: path ]
  writeStream [ ^FileStream write: path ]
  appendStream [ ^FileStream write: path mode: #append ]
  binaryReadStream [ ^self readStream binary ]
  binaryWriteStream [ ^self writeStream binary ]
  readStreamDo: action [ ^self readStream closeAfter: action ]
  readStreamDo: action ifAbsent: absentBlock [
    ^self isFile ifTrue: [ self readStreamDo: action ] ifFalse: [ absentBlock value ]
  ]
  writeStreamDo: action [ ^self writeStream closeAfter: action ]
  binaryReadStreamDo: action [ ^self binaryReadStream closeAfter: action ]
  binaryWriteStreamDo: action [ ^self binaryWriteStream closeAfter: action ]
  fileIn [ ^FileIn path: path ]

  "Making and removing"
  createDirectory [ Files makeDirectory: path ]
  ensureCreateDirectory [
    self isDirectory ifFalse: [ self parent ensureCreateDirectory. self createDirectory ]
  ]
  ensureCreateFile [ self parent ensureCreateDirectory. self appendStream close ]
  delete [ Files remove: path ]
  ensureDelete [ self exists ifTrue: [ self delete ] ]
  moveTo: target [ Files rename: path to: target asFileReference pathString ]
  renameTo: name [ | target | target := self parent / name. self moveTo: target. path := target pathString ]
  copyTo: target [
    | bytes |
    bytes := self binaryReadStreamDo: [ :in | in upToEnd ].
    target asFileReference binaryWriteStreamDo: [ :out | out nextPutAll: bytes ]
  ]
]
