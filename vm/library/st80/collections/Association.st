"A key with a value."
LookupKey subclass: Association [
  | value |
  Association class >> key: key value: value [ ^self basicNew key: key value: value ]
  key: aKey value: anObject [ key := aKey. value := anObject ]
  value [ ^value ]
  value: anObject [ value := anObject ]
  isAssociation [ ^true ]
  = other [ ^super = other and: [ self value = other value ] ]
  hash [ ^(super hash \\ 1099511627689) * 1000003 bitXor: self value hash ]
  printOn: out [ out print: self key; nextPutAll: '->'; print: self value ]
  storeOn: out [ out nextPut: $(; store: self key; nextPutAll: ' -> '; store: self value; nextPut: $) ]
]
