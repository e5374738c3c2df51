"Files, in a directory that each test makes for itself."
CollectionTestCase subclass: FileTest [
  | directory file |
  setUp [
    directory := FileLocator temp / ('somlab-files-' , Time microsecondClockValue printString).
    directory createDirectory.
    file := directory / 'a.txt'
  ]
  tearDown [ directory children do: [ :each | each delete ]. directory delete ]

  testWritingAndAppending [
    file writeStreamDo: [ :out | out << 'één'; lf; print: 12. self assert: out position equals: 8 ].
    (FileStream write: file pathString mode: #append) nextPut: $!; close.
    self assert: (file readStreamDo: [ :in | in lines ]) equals: #('één' '12!').
    self assert: (file binaryReadStreamDo: [ :in | in next: 2 ]) equals: #[195 169].
    self assert: directory children equals: { file }.
    self assert: { file basenameWithoutExtension. file extension. file size } equals: #('a' 'txt' 9)
  ]
  testCharacterAcrossTheEndOfTheBuffer [
    file writeStreamDo: [ :out | out << (String new: 16383 withAll: $a) << '€b' ].
    file readStreamDo: [ :in |
      in peek; position: 16383.
      self assert: (in next: 5) equals: '€b'.
      self assert: (in skip: -2; next) equals: $€ ]
  ]
  testReadingAndWritingInPlace [
    FileStream fileNamed: file pathString do: [ :stream |
      stream nextPutAll: 'abcd'; reset; next; nextPut: $x.
      self assert: stream next equals: $c.
      self assert: stream contents equals: 'axcd' ]
  ]
  testErrors [
    self should: [ directory readStream ] raise: FileException.
    self should: [ file contents ] raise: FileDoesNotExistException.
    file binaryWriteStreamDo: [ :out | out nextPut: 255 ].
    self should: [ file contents ] raise: FileException.
    self should: [ file readStream close; next ] raise: FileException.
    self should: [ file readStreamDo: [ :in | in nextPut: $a ] ] raise: FileException.
    self should: [ FileStream newFileNamed: file pathString ] raise: FileException
  ]
]
