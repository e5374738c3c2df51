StoredClass extend [
  "The methods that name classes of collection are replaced here. Any indexed class is stored as an
   Array is, a hashed collection as its contents, and any other collection as an ordinary object."
  class: aClass [
    class := aClass.
    self isTransient ifTrue: [ StoreError signal: 'an instance of ' , class name , ' cannot be stored' ].
    collection := class isVariable
      ifTrue: [ Array ]
      ifFalse: [ { OrderedDictionary. Dictionary. Set. ObjectTable }
        detect: [ :kind | self is: kind ] ifNone: [ nil ] ].
    isWeak := self is: WeakReference.
    firstField := (isWeak ifTrue: [ WeakReference ] ifFalse: [ collection ifNil: [ Object ] ]) instSize + 1.
    fieldNames := class allInstVarNames allButFirst: firstField - 1.
    fieldIndexes := ObjectTable new.
    fieldNames keysAndValuesDo: [ :index :name | fieldIndexes at: name put: firstField + index - 1 ]
  ]

  is: kind [ ^class includesBehavior: kind ]
  isHashed [ ^collection notNil and: [ collection ~~ Array ] ]
  isMap [ ^collection == Dictionary or: [ collection == OrderedDictionary or: [ collection == ObjectTable ] ] ]

  "These hold what cannot outlast the run, or exist only once. The slots of an indexed hash table
   would be stored where they lie, and not be found again."
  isTransient [
    (class isVariable and: [ self is: HashedCollection ]) ifTrue: [ ^true ].
    ^{ BlockClosure. CompiledMethod. Context. Process. Semaphore. Socket. FileStream. TextCollector.
      Proxy. Forwarder. Future. ResolvedFuture. AtomicObject. SystemDictionary. Behavior.
      Integer. Float. Symbol. Character. Boolean. UndefinedObject } anySatisfy: [ :kind | self is: kind ]
  ]

  "Replaces that of the shared source, to refuse a table that could not be built again."
  elementsOf: object [
    | elements rebuilt |
    collection ifNil: [ ^#() ].
    collection == Array
      ifTrue: [ ^(1 to: (Mirror lengthOf: object)) collect: [ :index | Mirror elementOf: object at: index ] ].
    elements := self isMap
      ifTrue: [ self interleave: object keys with: object values ]
      ifFalse: [ Array withAll: object ].
    rebuilt := object shallowCopy.
    self refill: rebuilt with: elements.
    rebuilt size = object size
      ifFalse: [ StoreError signal: 'two keys of ' , class nameWithArticle , ' have become equal' ].
    ^elements
  ]

  "Through the collection's own methods: what was stored has been through a subclass's already."
  fill: object with: elements [
    | adder |
    elements isEmpty ifTrue: [ ^self ].
    collection == Array
      ifTrue: [ ^elements keysAndValuesDo: [ :index :each | Mirror elementOf: object at: index put: each ] ].
    adder := collection lookup: (self isMap ifTrue: [ #at:put: ] ifFalse: [ #add: ]).
    self isMap
      ifTrue: [ elements pairsDo: [ :key :value | adder valueWithReceiver: object arguments: { key. value } ] ]
      ifFalse: [ elements do: [ :each | adder valueWithReceiver: object arguments: { each } ] ]
  ]

  refill: object with: elements [
    | empty |
    empty := collection new.
    1 to: firstField - 1 do: [ :index | object instVarAt: index put: (empty instVarAt: index) ].
    self fill: object with: elements
  ]

  "Whether a hashed collection has as many keys as were stored, and finds each."
  does: object hold: elements [
    | step finder |
    step := self isMap ifTrue: [ 2 ] ifFalse: [ 1 ].
    finder := collection lookup: (self isMap ifTrue: [ #includesKey: ] ifFalse: [ #includes: ]).
    (1 to: elements size by: step) do: [ :index |
      (finder valueWithReceiver: object arguments: { elements at: index }) ifFalse: [ ^false ] ].
    ^((collection lookup: #size) valueWithReceiver: object arguments: #()) * step = elements size
  ]

  StoredClass class >> classNamed: name [
    | found |
    found := Smalltalk global: name asSymbol.
    ^(Introspection isClass: found) ifTrue: [ found ]
  ]
]
