OrderedCollection extend [
  identityRemove: element [ ^self identityRemove: element ifAbsent: [ self errorNotFound: element ] ]
  identityRemove: element ifAbsent: absentBlock [ ^self removeAt: (self identityIndexOf: element ifAbsent: [ ^absentBlock value ]) ]
]
