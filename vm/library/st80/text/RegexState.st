"A state of a regular expression's automaton. Its kind tells what the payload is: for #read a test of the next
 character, for #check a test of the text and a place in it, for #save the number of a slot, and for #fork the
 second choice of a next state. The last state is #accept."
Object subclass: RegexState [
  | kind payload next visit |
  RegexState class >> kind: kind payload: payload next: next [
    ^self new setKind: kind payload: payload next: next
  ]
  setKind: aSymbol payload: anObject next: aState [ kind := aSymbol. payload := anObject. next := aState ]
  kind [ ^kind ]
  payload [ ^payload ]
  next [ ^next ]

  enterAt: place in: text saved: slots threads: threads [
    "Adds a thread for each state that is reached without reading, in order of preference, and only once."
    visit == threads ifTrue: [ ^self ].
    visit := threads.
    kind == #fork ifTrue: [
      next enterAt: place in: text saved: slots threads: threads.
      ^payload enterAt: place in: text saved: slots threads: threads ].
    kind == #save ifTrue: [
      ^next enterAt: place in: text saved: (slots copy at: payload put: place; yourself) threads: threads ].
    kind == #check ifFalse: [ ^threads addLast: self -> slots ].
    (payload value: text value: place) ifTrue: [ next enterAt: place in: text saved: slots threads: threads ]
  ]
]
