GraphReader extend [
  "In this dialect a collection hashes by its elements, so a key may change as it is filled. The tables
   that hold such keys are filled again, until all are right."
  readAndRefile [
    | root misfiled |
    root := self read.
    records size + 1 timesRepeat: [
      misfiled := records select: [ :each | each isMisfiled ].
      misfiled isEmpty ifTrue: [ ^root ].
      misfiled reverseDo: [ :each | each refill ].
      (misfiled allSatisfy: [ :each | each isMisfiled ]) ifTrue: [ ^self errorMisfiled: misfiled first ] ].
    ^self errorMisfiled: misfiled first
  ]

  errorMisfiled: record [
    ^StoreError signal: 'the keys of ' , record object class nameWithArticle , ' are no longer distinct'
  ]
]
