"A table of rows and columns, stored row by row."
Collection subclass: Array2D [
  | numberOfRows numberOfColumns contents |
  Array2D class >> new: size [ ^self rows: size columns: size ]
  Array2D class >> rows: rows columns: columns [ ^self rows: rows columns: columns element: nil ]
  Array2D class >> rows: rows columns: columns element: element [
    ^self rows: rows columns: columns contents: (Array new: rows * columns withAll: element)
  ]
  Array2D class >> rows: rows columns: columns tabulate: elementBlock [
    | table |
    table := self rows: rows columns: columns.
    table indicesDo: [ :row :column | table at: row at: column put: (elementBlock value: row value: column) ].
    ^table
  ]
  Array2D class >> rows: rows columns: columns contents: elements [
    ^self basicNew setRows: rows columns: columns contents: elements
  ]
  setRows: rows columns: columns contents: elements [
    rows * columns = elements size ifFalse: [ ^SizeMismatch signal ].
    numberOfRows := rows. numberOfColumns := columns. contents := elements
  ]
  postCopy [ contents := contents copy ]

  size [ ^contents size ]
  numberOfRows [ ^numberOfRows ]
  numberOfColumns [ ^numberOfColumns ]
  rowCount [ ^numberOfRows ]
  columnCount [ ^numberOfColumns ]
  indexForRow: row andColumn: column [
    (row between: 1 and: numberOfRows) ifFalse: [
      ^SubscriptOutOfBounds signalFor: row lowerBound: 1 upperBound: numberOfRows in: self ].
    (column between: 1 and: numberOfColumns) ifFalse: [
      ^SubscriptOutOfBounds signalFor: column lowerBound: 1 upperBound: numberOfColumns in: self ].
    ^row - 1 * numberOfColumns + column
  ]
  at: row at: column [ ^contents at: (self indexForRow: row andColumn: column) ]
  at: row at: column put: element [ ^contents at: (self indexForRow: row andColumn: column) put: element ]
  atRow: row [ ^(1 to: numberOfColumns) collect: [ :column | self at: row at: column ] ]
  atColumn: column [ ^(1 to: numberOfRows) collect: [ :row | self at: row at: column ] ]
  atRow: row put: elements [ elements withIndexDo: [ :each :column | self at: row at: column put: each ] ]
  atColumn: column put: elements [ elements withIndexDo: [ :each :row | self at: row at: column put: each ] ]
  atAllPut: element [ contents atAllPut: element ]
  do: action [ contents do: action ]
  indicesDo: action [
    1 to: numberOfRows do: [ :row | 1 to: numberOfColumns do: [ :column | action value: row value: column ] ]
  ]
  withIndicesDo: action [
    self indicesDo: [ :row :column | action value: (self at: row at: column) value: row value: column ]
  ]
  collect: transform [
    ^self class rows: numberOfRows columns: numberOfColumns contents: (contents collect: transform)
  ]
  transposed [
    ^self class rows: numberOfColumns columns: numberOfRows tabulate: [ :row :column | self at: column at: row ]
  ]
  = other [
    ^self class == other class and: [ numberOfRows = other numberOfRows and: [ contents = other asArray ] ]
  ]
]
