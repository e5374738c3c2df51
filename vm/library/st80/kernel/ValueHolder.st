"Holds one value, and tells its dependents when that is set."
Model subclass: ValueHolder [
  | contents |

  ValueHolder class >> with: anObject [ ^self new value: anObject; yourself ]
  ValueHolder class >> value: anObject [ ^self with: anObject ]

  value [ ^contents ]
  value: anObject [ contents := anObject. self changed: #value ]
  contents [ ^self value ]
  contents: anObject [ self value: anObject ]
  asValue [ ^self ]
]
