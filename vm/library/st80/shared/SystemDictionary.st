SystemDictionary extend [
  makeRecursionLock [ ^Mutex ]
]
