"Packages ask this which Pharo they are in. The library follows the protocol of Pharo 12 where versions differ."
Object subclass: SystemVersion [
  SystemVersion class >> current [ ^self new ]
  major [ ^12 ]
  minor [ ^0 ]
  version [ ^Smalltalk version ]
]
