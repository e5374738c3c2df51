"A list whose links also know the one before them, so that any link is removed in constant time.
Adding answers the new link."
LinkedList subclass: DoubleLinkedList [
  linkBefore: link [ ^link previousLink ]
  insert: element afterLink: previous [
    | link |
    link := (element isKindOf: DoubleLink) ifTrue: [ element ] ifFalse: [ DoubleLink value: element ].
    super insert: link afterLink: previous.
    link previousLink: previous.
    link nextLink ifNotNil: [ :next | next previousLink: link ].
    ^link
  ]
  unlink: link after: previous [
    link nextLink ifNotNil: [ :next | next previousLink: previous ].
    link previousLink: nil.
    ^super unlink: link after: previous
  ]
  removeLink: link [ ^self unlink: link ]
  reverseLinksDo: action [ (Array streamContents: [ :out | self linksDo: [ :link | out nextPut: link ] ]) reverseDo: action ]
]
