Collection extend [
  Collection class >> newFromArray: elements [ ^self newFrom: elements ]
  Collection class >> <- elements [ ^self newFrom: elements ]

  contents [ ^self ]
  asNewArray [ ^Array withAll: self ]
  copyWithAll: elements [ ^self , elements ]
  copyWithoutDuplicates [ ^self species withAll: self asArray copyWithoutDuplicates ]
  averageIfEmpty: emptyBlock [ ^self ifEmpty: emptyBlock ifNotEmpty: [ self average ] ]
  sum: measure ifEmpty: emptyBlock [ ^self ifEmpty: emptyBlock ifNotEmpty: [ self sum: measure ] ]
  arcSin [ ^self collect: #arcSin ]
  arcCos [ ^self collect: #arcCos ]
  arcTan [ ^self collect: #arcTan ]
  degreeSin [ ^self collect: #degreeSin ]
  degreeCos [ ^self collect: #degreeCos ]
  do: action displayingProgress: label [ self do: action ]
  printOn: out delimiter: delimiter last: lastDelimiter [
    out nextPutAll: ((self asArray collect: #printString) joinUsing: delimiter last: lastDelimiter)
  ]
  asFloat32Array [ ^Float32Array withAll: self ]
  asFloat64Array [ ^self asFloatArray ]
]
