"Pharo's place for what a Character can tell of itself."
Object subclass: Unicode [
  Unicode class >> value: code [ ^Character value: code ]
  Unicode class >> isLetter: character [ ^character isLetter ]
  Unicode class >> isDigit: character [ ^character isDigit ]
  Unicode class >> isUppercase: character [ ^character isUppercase ]
  Unicode class >> isLowercase: character [ ^character isLowercase ]
  Unicode class >> toUppercase: character [ ^character asUppercase ]
  Unicode class >> toLowercase: character [ ^character asLowercase ]
]
