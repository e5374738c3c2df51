"The classes that a package's folder defined, or else those that have one category."
Object subclass: Package [
  | name |
  Package class >> named: aString [ ^self new setName: aString asSymbol ]
  setName: aSymbol [ name := aSymbol ]
  name [ ^name ]
  definedClasses [ ^Smalltalk programClasses select: [ :each | each package = self ] ]
  classes [ ^self definedClasses ]
  definedClassNames [ ^self definedClasses collect: #name ]
  includesClass: aClass [ ^aClass package = self ]
  = other [ ^self class == other class and: [ name == other name ] ]
  hash [ ^name hash ]
  printOn: out [ out << 'a Package(' << name << $) ]
]
