Array extend [
  "SOM's meanings, for the sources that both dialects share: see spellings.txt."
  Array class >> somNew: size withAll: source [ ^(self new: size) collect: [ :each | source value ] ]
  somIndexOf: anObject [ ^self indexOf: anObject ifAbsent: [ nil ] ]
  somCopyFrom: start [ ^self copyFrom: start to: self size ]
  somConcatenation [ ^String streamContents: [ :stream | self do: [ :each | stream nextPutAll: each ] ] ]
]
