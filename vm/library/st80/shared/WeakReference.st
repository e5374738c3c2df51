WeakReference extend [
  "What it refers to is no part of it."
  deepCopy [ ^self shallowCopy ]
  printOn: aStream [ super printOn: aStream. aStream nextPut: $(; print: self value; nextPut: $) ]
]
