ObjectMemory extend [
  "GNU Smalltalk's load scripts end with this. It answers false there too, except in the resumed image."
  ObjectMemory class >> snapshot [ Warning signal: 'there is no image, so snapshot saves nothing'. ^false ]
  ObjectMemory class >> snapshot: path [ ^self snapshot ]
]
