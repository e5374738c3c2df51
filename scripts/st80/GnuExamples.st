"Runs the examples that come with four of GNU Smalltalk's programs. Load the program first. Each method
 answers true, or signals an error."
Object subclass: GnuExamples [
  Record := nil.

  GnuExamples class >> lisp [
    | values |
    values := self recording: [
      (self examplesOf: LispInterpreter) collect: [ :each | LispInterpreter printString: each ] ].
    self expect: (values copyFrom: 1 to: 15) toBe: #('nil' '123' '"abc"' '(3 . 4)' '(3 4)' '3' '(4)' '(1 3 4)'
      '55' '600' '7' '(1 2 3 4 5)' '55' '(3 4)' '(1 2 3 4 5 6 7 8 9 10)').
    ^self expect: Record lines
      toBe: (#(10000 20000 100 200), (1 to: 100), (1 to: 100) collect: [ :each | each printString ])
  ]

  GnuExamples class >> prolog [
    | answers |
    self recording: [ self examplesOf: PrologInterpreter ].
    answers := Record lines reject: [ :each | each first = $? ].
    ^self expect: (answers collect: [ :each | self unwrap: each ]) toBe: #(
      "likes" 'yes' 'X = john' 'Y = mary' 'X = john' 'Y = wine' 'X = mary' 'Y = wine' 'X = mary' 'Y = john' 'no'
        'X = wine' 'no'
      "above" 'yes' 'X = cat' 'no' 'X = cat' 'X = hen' 'no'
      "hanoi" 'yes' '[move,disc,from,left,to,right]' '[move,disc,from,left,to,center]'
        '[move,disc,from,right,to,center]' '[move,disc,from,left,to,right]' '[move,disc,from,center,to,left]'
        '[move,disc,from,center,to,right]' '[move,disc,from,left,to,right]' 'yes'
      "append" 'X = []' 'Y = [a,b,c,d]' 'X = [a]' 'Y = [b,c,d]' 'X = [a,b]' 'Y = [c,d]' 'X = [a,b,c]' 'Y = [d]'
        'X = [a,b,c,d]' 'Y = []' 'no'
      "send" 'X = 579' 'no'
      "is" 'X = 7' 'X = +(3,4)' 'no'
        'F = +' 'X = 7' 'F = -' 'X = -1' 'F = *' 'X = 12' 'F = /' 'X = 3/4' 'F = F1' 'X = F1(3,4)' 'no')
  ]

  "Prolog's write asks whether a list understands asString. Where every object does, as here and in
   Pharo, it prints the list with its class's name around it."
  GnuExamples class >> unwrap: line [
    ^('PrologList(*)' match: line) ifTrue: [ line copyFrom: 12 to: line size - 1 ] ifFalse: [ line ]
  ]

  "These two check their own results. The second is standardBenchmark without the printing of its time,
   whose digits would make counts vary."
  GnuExamples class >> richards [ RichardsBenchmark start. ^true ]
  GnuExamples class >> deltaBlue [ 100 timesRepeat: [ Planner chainTest: 100; projectionTest: 100 ]. ^true ]

  GnuExamples class >> examplesOf: aClass [
    | selectors |
    selectors := aClass class selectors select: [ :each | 'example##' match: each ].
    ^selectors asSortedCollection asArray collect: [ :each | aClass perform: each ]
  ]

  "The Transcript is replaced only once, since compiled code may depend on it."
  GnuExamples class >> recording: aBlock [
    Record isNil ifTrue: [ Smalltalk at: #Transcript put: (Record := RecordingTranscript new) ].
    Record clear.
    ^aBlock value
  ]

  GnuExamples class >> expect: given toBe: right [
    given asArray = right ifFalse: [ self error: 'expected ', right printString, ', not ', given printString ].
    ^true
  ]
]

Object subclass: RecordingTranscript [
  | lines line |
  clear [ lines := OrderedCollection new. line := '' ]
  show: aString [ line := line, aString ]
  nextPutAll: aString [ self show: aString ]
  nl [ line isEmpty ifFalse: [ lines add: line ]. line := '' ]
  cr [ self nl ]
  lines [ self nl. ^lines ]
]
