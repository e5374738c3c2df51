Stream extend [
  , other [ ^(self upToEnd , other upToEnd) readStream ]
  splitAt: separator [ ^(self upToEnd splitWhere: [ :each | each = separator ]) reject: #isEmpty ]
  crTab [ self crtab ]
  nlTab [ self nl; tab ]
]
