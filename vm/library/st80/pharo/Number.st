Number extend [
  asSeconds [ ^self seconds ]
  reciprocalLogBase2 [ ^(self log: 2) reciprocal ]
  fractionalPart [ ^self fractionPart ]
  interpolateTo: other at: share [ ^self + (other - self * share) ]
]
