SystemDictionary extend [
  makeDateTime [ ^DateAndTime ]
]
