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

  at: row at: column ifInvalid: default [
    ^((row between: 1 and: numberOfRows) and: [ column between: 1 and: numberOfColumns ])
      ifTrue: [ self at: row at: column ]
      ifFalse: [ default ]
  ]
  at: row at: column incrementBy: amount [ ^self at: row at: column put: (self at: row at: column) + amount ]
  atRows: top to: bottom columns: left to: right [
    ^self class rows: bottom - top + 1 columns: right - left + 1
      tabulate: [ :row :column | self at: top + row - 1 at: left + column - 1 ]
  ]
  atRows: top to: bottom columns: left to: right ifInvalid: default [
    ^self class rows: bottom - top + 1 columns: right - left + 1
      tabulate: [ :row :column | self at: top + row - 1 at: left + column - 1 ifInvalid: default ]
  ]
  atRow: row swapWith: other [
    | elements |
    elements := self atRow: row.
    self atRow: row put: (self atRow: other); atRow: other put: elements
  ]
  diagonal [ ^(1 to: (numberOfRows min: numberOfColumns)) collect: [ :index | self at: index at: index ] ]
  indicesCollect: transform [ ^self class rows: numberOfRows columns: numberOfColumns tabulate: transform ]
  withIndicesCollect: transform [
    ^self indicesCollect: [ :row :column | transform value: (self at: row at: column) value: row value: column ]
  ]
  withIndicesInject: initial into: combine [
    | result |
    result := initial.
    self withIndicesDo: [ :each :row :column | result := combine value: result value: each value: row value: column ].
    ^result
  ]
  with: other collect: transform [
    ^self withIndicesCollect: [ :each :row :column | transform value: each value: (other at: row at: column) ]
  ]
  +* other [
    numberOfColumns = other numberOfRows ifFalse: [ ^SizeMismatch signal ].
    ^self class rows: numberOfRows columns: other numberOfColumns
      tabulate: [ :row :column | ((self atRow: row) * (other atColumn: column)) sum ]
  ]
  Array2D class >> zeros: size [ ^self rows: size columns: size element: 0 ]
  Array2D class >> identity: size [ ^self rows: size columns: size tabulate: [ :row :column | (row = column) asBit ] ]
]
