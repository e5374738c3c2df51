String extend [
  asFileReference [ ^FileReference path: self ]
  asFile [ ^File path: self ]
  asZnCharacterEncoder [ ^ZnCharacterEncoder newForEncoding: self ]
  encodeWith: encoding [ ^encoding asZnCharacterEncoder encodeString: self ]
]
