SystemDictionary extend [
  makeTimeStamp [ ^DateAndTime ]
  makeDateTime [ ^DateAndTime ]
]
