"Park and Miller's generator. Each new one has a sequence of its own, which is the same in every run."
Object subclass: Random [
  | seed |
  Shared := nil.
  LastSeed := nil.

  Random class >> seed: anInteger [ ^self new seed: anInteger; yourself ]
  Random class >> shared [ ^Shared ifNil: [ Shared := Random new ] ]
  Random class >> globalGenerator [ ^self shared ]
  Random class >> next [ ^self shared next ]
  Random class >> between: low and: high [ ^self shared between: low and: high ]

  "Seeds come from another multiplier, so that no sequence trails the one before it."
  initialize [ seed := LastSeed := (LastSeed ifNil: [ 20011983 ]) * 48271 \\ self modulus ]

  modulus [ ^16r7FFFFFFF ]
  seed [ ^seed ]
  seed: anInteger [ seed := anInteger truncated - 1 \\ (self modulus - 1) + 1 ]
  nextSeed [ ^seed := seed * 16807 \\ self modulus ]

  "A Float between 0 and 1, and never either."
  next [ ^self nextSeed asFloat / self modulus ]
  next: count [ ^self next: count into: (Array new: count) ]
  next: count into: aCollection [
    1 to: count do: [ :index | aCollection at: index put: self next ]. ^aCollection
  ]
  nextBetween: low and: high [ ^low + (self next * (high - low)) ]
  nextBoolean [ ^(self nextInteger: 2) = 1 ]
  atEnd [ ^false ]

  "An integer from 1 to the limit."
  nextInteger: limit [
    | draw |
    (limit isInteger and: [ limit > 0 ]) ifFalse: [
      ^InvalidArgument signalOn: limit reason: 'it must be a positive integer' ].
    limit <= 16r10000 ifTrue: [ ^self nextSeed * limit // self modulus + 1 ].
    [ (draw := self nextBits: (limit - 1) highBit) < limit ] whileFalse.
    ^draw + 1
  ]

  nextInt: limit [ ^self nextInteger: limit ]
  between: low and: high [ ^low - 1 + (self nextInteger: high - low + 1) ]
  nextIntegerBetween: low and: high [ ^self between: low and: high ]

  nextBits: count [
    | half |
    count <= 16 ifTrue: [ ^self nextSeed >> (31 - count) ].
    half := count // 2.
    ^(self nextBits: count - half) << half + (self nextBits: half)
  ]
]
