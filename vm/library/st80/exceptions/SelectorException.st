"A fault that lies in a method as a whole, such as a call of an abstract one."
Error subclass: SelectorException [
  | selector |

  "Names the innermost method that a backtrace would show."
  SelectorException class >> signalFor: anObject [
    ^self new signaler: anObject; selector: (thisContext ifNotNil: [ :frame | frame selector ]); signal
  ]

  selector [ ^selector ]
  selector: aSymbol [ selector := aSymbol ]
  complaint [ ^'failed' ]

  standardMessageText [
    selector ifNil: [ ^'this method ' , self complaint ].
    ^signaler class name asString , '>>' , selector , ' ' , self complaint
  ]
]
