"An annotation of a method, such as <priority: 3>."
Object subclass: Pragma [
  | method selector arguments |

  Pragma class >> selector: aSymbol arguments: anArray in: aMethod [
    ^self new setSelector: aSymbol arguments: anArray method: aMethod
  ]
  Pragma class >> allNamed: aSymbol in: aClass [
    ^aClass pragmas select: [ :each | each selector == aSymbol ]
  ]
  Pragma class >> allNamed: aSymbol inAll: classes [
    ^classes asArray flatCollect: [ :each | self allNamed: aSymbol in: each ]
  ]
  Pragma class >> allNamed: aSymbol from: subclass to: superclass [
    ^self allNamed: aSymbol
      inAll: (subclass withAllSuperclasses reject: [ :each | superclass inheritsFrom: each ])
  ]
  Pragma class >> allNamed: aSymbol from: subclass to: superclass sortedByArgument: index [
    ^(self allNamed: aSymbol from: subclass to: superclass)
      sorted: [ :a :b | (a argumentAt: index) <= (b argumentAt: index) ]
  ]
  "In the program's own classes, on both sides."
  Pragma class >> allNamed: aSymbol [
    ^self allNamed: aSymbol inAll: (Smalltalk programClasses flatCollect: [ :each | { each. each class } ])
  ]

  setSelector: aSymbol arguments: anArray method: aMethod [
    selector := aSymbol.
    arguments := anArray.
    method := aMethod
  ]
  selector [ ^selector ]
  keyword [ ^selector ]
  key [ ^selector ]
  arguments [ ^arguments ]
  argumentAt: index [ ^arguments at: index ]
  numArgs [ ^arguments size ]
  message [ ^Message selector: selector arguments: arguments ]
  method [ ^method ]
  methodClass [ ^method methodClass ]
  methodSelector [ ^method selector ]
  sendTo: anObject [ ^self message sendTo: anObject ]
  withArgumentsDo: aBlock [ ^aBlock valueWithArguments: arguments ]
  printOn: aStream [ aStream nextPut: $<; print: self message; nextPut: $> ]

  Pragma class >> allNamed: aSymbol in: aClass sortedUsing: sortBlock [ ^(self allNamed: aSymbol in: aClass) sorted: sortBlock ]
  Pragma class >> allNamed: aSymbol in: aClass sortedByArgument: index [ ^self allNamed: aSymbol from: aClass to: aClass sortedByArgument: index ]
  argumentNamed: keyword [ ^arguments at: (selector keywords indexOf: keyword , ':') ]
]
