"The methods of one class, by selector. Changes go straight to the class."
VariableDictionary subclass: MethodDictionary [
  | owner |

  MethodDictionary class >> of: aClass [ ^self new setOwner: aClass ]
  setOwner: aClass [ owner := aClass ]

  keys [ ^owner selectors ]
  includesKey: selector [ ^owner includesSelector: selector ]
  valueAt: selector [ ^owner lookupSelector: selector ]
  at: selector put: method [ owner install: method as: selector. ^method ]
  removeKey: selector ifAbsent: aBlock [
    | method |
    method := self at: selector ifAbsent: [ ^aBlock value ].
    owner removeSelector: selector.
    ^method
  ]
  errorAbsent: selector [
    ^KeyNotFound new key: selector; signal: owner name , ' has no method ' , selector printString
  ]
  printOn: aStream [ aStream print: owner; nextPutAll: ' methodDictionary' ]
]
