"An integer above SmallInteger maxVal."
Integer subclass: LargePositiveInteger [
  isLarge [ ^true ]
]
