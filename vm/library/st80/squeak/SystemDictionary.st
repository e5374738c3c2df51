SystemDictionary extend [
  organization [ ^self at: #SystemOrganization ]
  makeSystemOrganization [ ^SystemOrganizer new ]
  makeCharacterSequence [ ^String ]
  makeUnicodeSymbol [ ^Symbol ]
]
