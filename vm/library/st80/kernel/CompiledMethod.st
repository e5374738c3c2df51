"A method of a class."
Object subclass: CompiledMethod [
  isCompiledMethod [ ^true ]
  selector [ <primitive: 'Method>>signature'> ]
  methodClass [ <primitive: 'Method>>holder'> ]
  numArgs [ ^self selector numArgs ]
  isPrimitive [ ^false ]
  category [ ^self methodClass whichCategoryIncludesSelector: self selector ]
  protocol [ ^self category ]
  valueWithReceiver: receiver arguments: arguments [ <primitive: 'Method>>invokeOn:with:'> ]
  valueWithReceiver: receiver withArguments: arguments [ <primitive: 'Method>>invokeOn:with:'> ]
  printOn: aStream [ aStream print: self methodClass; nextPutAll: '>>'; print: self selector ]

  "Nil if the source was not kept."
  sourceCode [ <primitive: 'CompiledMethod>>source'> ]
  methodSourceString [ ^self sourceCode ]
  "As 'file:line:column'."
  place [ <primitive: 'CompiledMethod>>place'> ]

  pragmaParts [ <primitive: 'CompiledMethod>>pragmas'> ]
  pragmas [ ^self pragmaParts collect: [ :each | Pragma selector: each first arguments: each last in: self ] ]
  pragmaAt: selector [ ^self pragmas detect: [ :each | each selector == selector ] ifNone: [ nil ] ]
  hasPragmaNamed: selector [ ^(self pragmaAt: selector) notNil ]

  protocolName [ ^self category ]
  package [ ^self methodClass package ]
  origin [ ^self methodClass ]

  argumentNames [
    | words |
    words := self sourceCode allRegexMatches: '\w+:?'.
    ^(1 to: self numArgs) collect: [ :index | (words at: (self selector isBinary ifTrue: [ 1 ] ifFalse: [ index * 2 ])) asSymbol ]
  ]
  isExtension [ ^self category notNil and: [ self category beginsWith: '*' ] ]
]
