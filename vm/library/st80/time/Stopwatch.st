"Adds up the time between each activate and the next suspend."
Object subclass: Stopwatch [
  | microseconds startedAt |

  initialize [ self reset ]
  reset [ microseconds := 0. startedAt := nil ]
  isActive [ ^startedAt notNil ]
  isSuspended [ ^startedAt isNil ]
  activate [ startedAt ifNil: [ startedAt := Time microsecondClock ] ]
  start [ self activate ]
  suspend [ microseconds := self duration asMicroseconds. startedAt := nil ]
  stop [ self suspend ]
  duration [
    ^Duration
      microSeconds: microseconds + (startedAt ifNil: [ 0 ] ifNotNil: [ Time microsecondClock - startedAt ])
  ]
]
