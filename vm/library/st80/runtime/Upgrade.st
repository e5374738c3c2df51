Upgrade extend [
  "A source in any of this dialect's forms is filed in. That comes back here with a handle, for each class
   that it must replace."
  Upgrade class >> primReplace: source [
    (source isString and: [(FileIn isInSomSyntax: source) not]) ifFalse: [^self basicReplace: source].
    FileIn text: source.
    ^{FileIn lastDefined}
  ]

  Upgrade class >> basicReplace: source [ <primitive: 'Upgrade class>>primReplace:'> ]
]
