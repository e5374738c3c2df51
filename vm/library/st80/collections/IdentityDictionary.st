"A Dictionary that compares keys with ==."
Dictionary subclass: IdentityDictionary [
  scanFor: key [ ^self scanForIdentical: key ]
  keyAtValue: value ifAbsent: absentBlock [ ^self keyAtIdentityValue: value ifAbsent: absentBlock ]
]
