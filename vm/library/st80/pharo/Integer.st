Integer extend [
  decimalDigitLength [ ^self numberOfDigits ]
  bytesCount [ ^self digitLength ]
  anyBitOfMagnitudeFrom: low to: high [ ^self abs >> (low - 1) anyMask: 1 << (high - low + 1 max: 0) - 1 ]
  bitShiftMagnitude: count [ ^(self abs bitShift: count) * self sign ]
  asLargerPowerOfTwo [ ^1 << (self - 1) highBit ]
  asSmallerPowerOfTwo [ ^1 << (self highBit - 1) ]
  asYear [ ^Year year: self ]
]
