"The well-known directories, under Pharo's names and GNU Smalltalk's."
Object subclass: FileLocator [
  FileLocator class >> workingDirectory [ ^Files workingDirectory asFileReference ]
  FileLocator class >> home [ ^((Files environmentAt: 'HOME') ifNil: [ '/' ]) asFileReference ]
  FileLocator class >> temp [ ^((Files environmentAt: 'TMPDIR') ifNil: [ '/tmp' ]) asFileReference ]
  FileLocator class >> root [ ^'/' asFileReference ]
  FileLocator class >> working [ ^self workingDirectory pathString asFile ]
  FileLocator class >> temporary [ ^self temp pathString asFile ]

  FileLocator class >> cwd [ ^self workingDirectory ]
  "There is no image. Programs keep their files beside it, so this is where they were started."
  FileLocator class >> imageDirectory [ ^self workingDirectory ]
]
