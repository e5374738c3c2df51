SystemDictionary extend [
  makeTranscript [ ^TextCollector output ]
  makestdout [ ^self at: #Transcript ]
  makestderr [ ^TextCollector error ]
  makestdin [ ^FileStream standardInput ]
]
