"Powers, roots and logarithms. A result is exact wherever the operands are and it can be."
Object subclass: Powers [
  Powers class >> raise: base to: power [
    power isInteger ifTrue: [ ^base raisedToInteger: power ].
    power isNumber ifFalse: [ ^power adaptToNumber: base andSend: #raisedTo: ].
    (base = 0 and: [ power < 0 ]) ifTrue: [ ^1 divideByZero ].
    base < 0 ifTrue: [
      (power isFraction and: [ power denominator odd ]) ifFalse: [
        ^DomainError signal: 'a negative number has no power ' , power printString ].
      ^(self raise: base negated to: power) * (power numerator odd ifTrue: [ -1 ] ifFalse: [ 1 ]) ].
    (base isRational and: [ power isRational ]) ifTrue: [
      (self exactRoot: power denominator of: base) ifNotNil: [ :root |
        ^((base isKindOf: ScaledDecimal) ifTrue: [ base coerce: root ] ifFalse: [ root ])
          raisedToInteger: power numerator ] ].
    (base > 0 and: [ self isBeyondFloats: base ]) ifTrue: [ ^(base ln * power) exp ].
    ^base asFloat basicRaisedTo: power asFloat
  ]

  Powers class >> raise: base toInteger: power [
    | result |
    power isInteger ifFalse: [ ^WrongClass signalOn: power mustBe: Integer ].
    (base isFloat and: [ base ~= 0 or: [ power >= 0 ] ]) ifTrue: [ ^base basicRaisedTo: power asFloat ].
    power < 0 ifTrue: [ ^(self raise: base toInteger: power negated) reciprocal ].
    base isFraction ifTrue: [
      ^Fraction coprime: (base numerator raisedTo: power) over: (base denominator raisedTo: power) ].
    base isInteger ifTrue: [ ^base basicRaisedTo: power ].
    result := base coerce: 1.
    power highBit to: 1 by: -1 do: [ :index |
      result := result * result.
      (power bitAt: index) = 1 ifTrue: [ result := result * base ] ].
    ^result
  ]

  Powers class >> raise: base to: power modulo: modulus [
    | result |
    power < 0 ifTrue: [ ^DomainError signal: 'the exponent of a modular power cannot be negative' ].
    result := 1 \\ modulus.
    (power printString: 2) do: [ :bit |
      result := result * result \\ modulus.
      bit = $1 ifTrue: [ result := result * base \\ modulus ] ].
    ^result
  ]

  Powers class >> squareRootOf: rational [
    | shift |
    rational < 0 ifTrue: [ ^DomainError signal: 'a negative number has no square root' from: 0 ].
    (self exactRoot: 2 of: rational) ifNotNil: [ :root | ^root ].
    (rational isInteger and: [ rational highBit <= Float precision ]) ifTrue: [ ^rational asFloat sqrt ].
    "The root is irrational, so it rounds as does the middle of any short enough interval around it."
    shift := 2 raisedTo: 60 - (rational numerator highBit - rational denominator highBit // 2).
    ^((rational * shift squared) floor sqrtFloor + (1 / 2) / shift) asFloat
  ]

  Powers class >> root: degree of: number [
    (degree isInteger and: [ degree > 0 ]) ifFalse: [
      ^DomainError signal: 'the degree of a root must be a positive integer' ].
    ^number raisedTo: 1 / degree
  ]

  "Nil if the root is irrational."
  Powers class >> exactRoot: degree of: rational [
    | top bottom |
    top := self floorRoot: degree of: rational numerator.
    (top raisedTo: degree) = rational numerator ifFalse: [ ^nil ].
    bottom := self floorRoot: degree of: rational denominator.
    ^(bottom raisedTo: degree) = rational denominator ifTrue: [ top / bottom ]
  ]

  "Newton's method, from above."
  Powers class >> floorRoot: degree of: integer [
    | guess better |
    degree = 2 ifTrue: [ ^integer sqrtFloor ].
    integer highBit <= degree ifTrue: [ ^integer min: 1 ].
    guess := 1 << (integer highBit // degree + 1).
    [ better := degree - 1 * guess + (integer // (guess raisedTo: degree - 1)) // degree.
      better < guess ] whileTrue: [ guess := better ].
    ^guess
  ]

  Powers class >> isBeyondFloats: number [
    ^number isFloat not and: [ (number asFloat abs between: Float fminNormalized and: Float fmax) not ]
  ]

  Powers class >> lnOfRational: rational [
    | twos |
    rational < 0 ifTrue: [ ^DomainError signal: 'a negative number has no logarithm' from: 0 ].
    (rational = 0 or: [ (self isBeyondFloats: rational) not ]) ifTrue: [ ^rational asFloat ln ].
    twos := rational numerator highBit - rational denominator highBit.
    ^(rational / (2 raisedTo: twos)) asFloat ln + (twos * 2.0 ln)
  ]

  "The logarithm of an exact power of the base has no rounding error."
  Powers class >> log: number base: base [
    | estimate |
    base = 10 ifTrue: [ ^number log ].
    estimate := number ln / base ln.
    (estimate isFinite and: [ (estimate - estimate rounded) abs < 1.0e-9 ]) ifFalse: [ ^estimate ].
    ^(base raisedTo: estimate rounded) = number ifTrue: [ estimate rounded asFloat ] ifFalse: [ estimate ]
  ]

  Powers class >> floorLog: number base: base [
    | power exactBase |
    (number > 0 and: [ base > 1 ]) ifFalse: [
      ^DomainError signal: 'floorLog: needs a positive number and a base above 1' ].
    exactBase := base asFraction.
    power := (number ln / base ln) floor.
    [ (exactBase raisedTo: power) > number ] whileTrue: [ power := power - 1 ].
    [ (exactBase raisedTo: power + 1) <= number ] whileTrue: [ power := power + 1 ].
    ^power
  ]

  "The logarithm of 1 + x, without losing the digits of a small x (Goldberg, 1991)."
  Powers class >> lnOfOnePlus: x [
    | sum |
    sum := x + 1.0.
    ^(sum = 1.0 or: [ sum isInfinite ]) ifTrue: [ x ] ifFalse: [ sum ln * (x / (sum - 1.0)) ]
  ]

  Powers class >> arcSinhOf: x [
    x abs > 1.0e8 ifTrue: [ ^x copySignTo: x abs ln + 2.0 ln ].
    ^x copySignTo: (self lnOfOnePlus: x abs + (x squared / ((x squared + 1.0) sqrt + 1.0)))
  ]

  Powers class >> arcCoshOf: x [
    x < 1.0 ifTrue: [ ^Float nan ].
    x > 1.0e8 ifTrue: [ ^x ln + 2.0 ln ].
    ^self lnOfOnePlus: x - 1.0 + (x - 1.0 * (x + 1.0)) sqrt
  ]

  Powers class >> arcTanhOf: x [
    x abs = 1.0 ifTrue: [ ^x * Float infinity ].
    ^x copySignTo: (self lnOfOnePlus: 2.0 * x abs / (1.0 - x abs)) / 2.0
  ]

  "Euclid's algorithm, extended."
  Powers class >> inverseOf: integer modulo: modulus [
    | remainders factors |
    remainders := { modulus. integer \\ modulus }.
    factors := #(0 1).
    [ remainders last = 0 ] whileFalse: [
      factors := { factors last. factors first - (remainders first // remainders last * factors last) }.
      remainders := { remainders last. remainders first \\ remainders last } ].
    remainders first = 1 ifFalse: [ ^DomainError signal: 'the integer and the modulus have a common factor' ].
    ^factors first \\ modulus
  ]

  "The first convergent of the continued fraction that lies within the tolerance."
  Powers class >> approximate: exact within: tolerance [
    | rest top bottom earlierTop earlierBottom |
    rest := exact.
    top := earlierBottom := 1.
    bottom := earlierTop := 0.
    [ | whole next |
      whole := rest floor.
      next := whole * top + earlierTop. earlierTop := top. top := next.
      next := whole * bottom + earlierBottom. earlierBottom := bottom. bottom := next.
      (top / bottom - exact) abs <= tolerance ifTrue: [ ^top / bottom ].
      rest := (rest - whole) reciprocal ] repeat
  ]

  "The exact value of the digits that the Float prints as."
  Powers class >> decimalFractionFor: float [
    | parts |
    (float isFinite not or: [ float = 0.0 ]) ifTrue: [ ^float asFraction ].
    parts := float abs shortestDigits substrings: 'e'.
    ^(parts first copyWithout: $.) asNumber * float sign
      * (10 raisedTo: parts last asNumber - (parts first copyAfter: $.) size)
  ]
]
