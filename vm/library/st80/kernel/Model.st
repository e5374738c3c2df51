"An object that holds its own dependents, so that having some does not keep it alive."
Object subclass: Model [
  | dependents |

  myDependents [ ^dependents ]
  myDependents: anArrayOrNil [ dependents := anArrayOrNil ]
  postCopy [ dependents := nil ]
]
