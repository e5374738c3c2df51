"Object stores in temporary files."
TestCase subclass: StoreFileTest [
  | path |

  setUp [
    | folder |
    folder := (Smalltalk getenv: 'TMPDIR') ifNil: [ '/tmp' ].
    path := folder , '/somlab-store-' , UUID new asString
  ]
  tearDown [ path asFileReference ensureDelete ]

  testAPersistentObjectOutlastsItsProxy [
    3 timesRepeat: [ (PersistentObject at: path ifAbsent: [ Bag new ]) add: 1 / 3 ].
    self assert: ((ObjectStore load: path) occurrencesOf: 1 / 3) equals: 3
  ]

  testARefusedSaveLeavesTheOldFile [
    ObjectStore save: 'naïve λ' to: path.
    self should: [ ObjectStore save: { [ 1 ] } to: path ] raise: StoreError.
    self assert: (ObjectStore load: path) equals: 'naïve λ'
  ]

  testAnAbsentFile [
    self assert: (ObjectStore load: path ifAbsent: [ #none ]) equals: #none.
    self should: [ ObjectStore load: path ] raise: StoreError
  ]
]
