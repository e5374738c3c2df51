String extend [
  asFileReference [ ^FileReference path: self ]
  asFile [ ^File path: self ]
]
