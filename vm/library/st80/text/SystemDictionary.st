SystemDictionary extend [
  makeByteString [ ^String ]
  makeWideString [ ^String ]
  makeUnicodeString [ ^String ]
  makeByteSymbol [ ^Symbol ]
  makeWideSymbol [ ^Symbol ]
]
