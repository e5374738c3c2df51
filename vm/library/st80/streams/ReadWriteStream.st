"A WriteStream that can also read what it holds."
WriteStream subclass: ReadWriteStream [
  contents [ ^collection copyFrom: 1 to: self size ]
  next [ ^self atEnd ifFalse: [ collection at: (position := position + 1) ] ]
]
