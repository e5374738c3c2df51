StoredObject extend [
  isMisfiled [ ^layout isHashed and: [ (layout does: object hold: elements) not ] ]
  refill [ layout refill: object with: elements ]
]
