Float extend [
  isWithin: count floatsFrom: other [ ^self = other or: [ (self - other) abs <= ((self ulp max: other asFloat ulp) * count) ] ]
]
