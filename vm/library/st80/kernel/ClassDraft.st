"Pharo's way to define a class in a script: (Object << #Pair slots: { #left. #right }) install."
Object subclass: ClassDraft [
  | superclass name slots sharedVariables sharedPools package |

  ClassDraft class >> named: aSymbol under: aClass [ ^self new setName: aSymbol superclass: aClass ]
  setName: aSymbol superclass: aClass [
    name := aSymbol.
    superclass := aClass.
    slots := sharedVariables := sharedPools := #().
    package := ''
  ]

  slots: names [ slots := names ]
  sharedVariables: names [ sharedVariables := names ]
  sharedPools: pools [ sharedPools := pools collect: [ :each | each asString ] ]
  package: aString [ package := aString ]
  tag: aString [ ^self ]

  install [
    ^superclass
      subclass: name
      instanceVariableNames: (' ' join: slots)
      classVariableNames: (' ' join: sharedVariables)
      poolDictionaries: (' ' join: sharedPools)
      package: package
  ]
]
