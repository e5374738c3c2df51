"A Set of Characters, which it enumerates in order."
Set subclass: CharacterSet [
  CharacterSet class >> separators [ ^self withAll: Character separators ]
  CharacterSet class >> crlf [ ^self withAll: String crlf ]
  do: action [ (array reject: [ :entry | entry isNil ]) sort do: action ]
  collect: transform [ ^self collect: transform into: Set new ]
  asString [ ^String withAll: self ]

  complement [ ^CharacterSetComplement of: self ]
  hasWideCharacters [ ^self anySatisfy: [ :each | each isOctetCharacter not ] ]
  CharacterSet class >> nonSeparators [ ^self separators complement ]
]
