"The facilities of Foote and Johnson, Reflective Facilities in Smalltalk-80 (OOPSLA 1989).

 A class that has its own dispatchMessage: is given every message to its instances. This Future uses
 that to wait for its value, and then to turn into it. It takes the place of the library's Future."
Object subclass: Future [
  | arrival outcome |

  "perform:withArguments: is the one message that is never intercepted."
  Future class >> promising: aBlock [ ^self new perform: #start: withArguments: { aBlock } ]

  start: aBlock [
    arrival := Semaphore new.
    [ outcome := aBlock value. arrival signal ] fork
  ]

  "The paper's Smalltalk could not exchange an object with a SmallInteger, so it took a Float."
  dispatchMessage: aMessage [
    arrival wait.
    (outcome isMemberOf: SmallInteger) ifTrue: [ outcome := outcome asFloat ].
    outcome become: self.
    ^super dispatchMessage: aMessage
  ]
]

| sum words |
sum := Future promising: [ 'adding' displayNl. 2 + 2 ].
'promised' displayNl.
sum printString displayNl.
sum class printNl.
words := Future promising: [ 'to be or not' substrings asOrderedCollection ].
words removeLast displayNl.
words printNl.

"An atomic object takes a lock around each message, so that only one process is ever inside it."
Object subclass: AtomicCounter [
  | lock count |

  initialize [ lock := Mutex new. count := 0 ]
  dispatchMessage: aMessage [ ^lock critical: [ super dispatchMessage: aMessage ] ]
  count [ ^count ]
  increment [
    | old |
    old := count.
    Processor yield.
    count := old + 1
  ]
]

| counter done |
counter := AtomicCounter new.
done := Semaphore new.
3 timesRepeat: [ [ counter increment. done signal ] fork ].
3 timesRepeat: [ done wait ].
counter count printNl.

"A parentless class inherits nothing, so it is given only the messages that its own methods do not answer."
nil subclass: Spy [
  | subject |

  watch: anObject [ subject := anObject ]
  dispatchMessage: aMessage [
    ('overheard ' , aMessage printString) displayNl.
    ^aMessage sendTo: subject
  ]
]

| spy |
spy := Spy new watch: 10.
(spy between: 1 and: 20) printNl.
spy printString displayNl.

"A lightweight class has no name and no global. It can be put under one object, and taken away again."
| special plain loud |
special := 3 @ 4.
plain := 3 @ 4.
loud := Point newSubclass.
loud compile: 'x ''x was read'' displayNl. ^super x'.
special changeClassTo: loud.
(special x + plain x) printNl.
special changeClassTo: Point.
special x printNl.

"A metaobject does the same for any object, and several can be stacked."
| polar |
polar := Metaobject new compile: 'printOn: aStream aStream print: self r; nextPutAll: '' from the origin'''.
polar attachTo: special.
special printNl.
plain printNl.
(polar detachFrom: special) printNl
