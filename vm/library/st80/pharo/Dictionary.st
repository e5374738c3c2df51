Dictionary extend [
  associationAt: key ifPresent: presentBlock ifAbsent: absentBlock [ ^presentBlock cull: (self associationAt: key ifAbsent: [ ^absentBlock value ]) ]
  bindingOf: key [ ^self associationAt: key ifAbsent: [ nil ] ]
  bindingsDo: action [ self associationsDo: action ]
  keyForIdentity: value [ ^self keyAtIdentityValue: value ifAbsent: [ nil ] ]
]
