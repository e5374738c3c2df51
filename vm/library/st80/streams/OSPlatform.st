"What Pharo programs ask about the operating system."
Object subclass: OSPlatform [
  OSPlatform class >> current [ ^self new ]
  lineEnding [ ^String lf ]
  isUnix [ ^true ]
  isWindows [ ^false ]
  isMacOS [ ^false ]
  isMacOSX [ ^false ]
  platformName [ ^'unix' ]
]
