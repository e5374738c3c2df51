SystemDictionary extend [
  organization [ ^self at: #SystemOrganization ]
  makeSystemOrganization [ ^SystemOrganizer new ]
]
