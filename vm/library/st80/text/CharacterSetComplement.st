"All the Characters that a CharacterSet lacks."
Collection subclass: CharacterSetComplement [
  | absent |
  CharacterSetComplement class >> of: aCharacterSet [ ^self new setAbsent: aCharacterSet copy ]
  setAbsent: aCharacterSet [ absent := aCharacterSet ]
  postCopy [ absent := absent copy ]
  complement [ ^absent copy ]
  includes: element [ ^element isCharacter and: [ (absent includes: element) not ] ]
  add: character [ absent remove: character ifAbsent: [ ]. ^character ]
  remove: character ifAbsent: absentBlock [ ^(self includes: character) ifTrue: [ absent add: character ] ifFalse: [ absentBlock value ] ]
  do: action [ ^self shouldNotImplement ]
  = other [ ^self class == other class and: [ absent = other complement ] ]
  hash [ ^absent hash ]
  printOn: out [ out print: absent; nextPutAll: ' complement' ]
]
