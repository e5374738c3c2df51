"The operating system's files. What fails signals a FileException with the system's reason."
Object subclass: Files [
  Files class >> open: path mode: mode [
    <primitive: 'Files>>open:mode:'>
    | reason |
    reason := self reason.
    ^((mode == #read and: [ (self kindOf: path) isNil ])
      ifTrue: [ FileDoesNotExistException ]
      ifFalse: [ FileException ]) signalOnFile: path because: reason
  ]
  Files class >> close: handle [ <primitive: 'Files>>close:'> ^self failOn: nil ]
  Files class >> read: handle count: count [ <primitive: 'Files>>read:count:'> ^self failOn: nil ]
  Files class >> write: handle bytes: bytes count: count [
    <primitive: 'Files>>write:bytes:count:'>
    ^self failOn: nil
  ]
  Files class >> seek: handle to: offset [ <primitive: 'Files>>seek:to:'> ^self failOn: nil ]
  Files class >> sizeOf: handle [ <primitive: 'Files>>sizeOf:'> ^self failOn: nil ]
  Files class >> truncate: handle to: size [ <primitive: 'Files>>truncate:to:'> ^self failOn: nil ]
  Files class >> kindOf: path [ <primitive: 'Files>>kindOf:'> ^self failOn: path ]
  Files class >> entriesOf: path [ <primitive: 'Files>>entriesOf:'> ^self failOn: path ]
  Files class >> remove: path [ <primitive: 'Files>>remove:'> ^self failOn: path ]
  Files class >> rename: path to: newPath [ <primitive: 'Files>>rename:to:'> ^self failOn: path ]
  Files class >> makeDirectory: path [ <primitive: 'Files>>makeDirectory:'> ^self failOn: path ]
  Files class >> workingDirectory [ <primitive: 'Files>>workingDirectory'> ^self failOn: nil ]
  Files class >> environmentAt: name [ <primitive: 'Image>>environmentAt:'> ]
  Files class >> flush [ <primitive: 'Image>>flush'> ]

  Files class >> reason [ <primitive: 'Image>>lastFailure'> ]
  Files class >> failOn: path [ <hidden> ^FileException signalOnFile: path because: self reason ]
  Files class >> fileSystem [ ^FileSystem store: self ]
]
