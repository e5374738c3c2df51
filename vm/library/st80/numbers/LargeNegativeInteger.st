"An integer below SmallInteger minVal."
Integer subclass: LargeNegativeInteger [
  isLarge [ ^true ]
]
