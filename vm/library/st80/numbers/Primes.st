"Finds and tests prime numbers."
Object subclass: Primes [
  "The sieve of Eratosthenes."
  Primes class >> upTo: limit [
    | isComposite primes |
    isComposite := ByteArray new: (limit max: 0).
    primes := OrderedCollection new.
    2 to: limit do: [ :each |
      (isComposite at: each) = 0 ifTrue: [
        primes add: each.
        each * each to: limit by: each do: [ :multiple | isComposite at: multiple put: 1 ] ] ].
    ^primes asArray
  ]

  Primes class >> after: integer [
    | candidate |
    candidate := integer max: 1.
    [ self includes: (candidate := candidate + 1) ] whileFalse.
    ^candidate
  ]

  "Miller and Rabin's test. These bases make it certain below 3.3e24; above that it finds probable primes."
  Primes class >> includes: integer [
    | bases |
    integer < 2 ifTrue: [ ^false ].
    bases := #(2 3 5 7 11 13 17 19 23 29 31 37 41).
    bases do: [ :each | integer \\ each = 0 ifTrue: [ ^integer = each ] ].
    integer < 1000000 ifTrue: [
      43 to: integer sqrtFloor by: 2 do: [ :each | integer \\ each = 0 ifTrue: [ ^false ] ].
      ^true ].
    ^bases allSatisfy: [ :each | self is: integer strongProbablePrimeTo: each ]
  ]

  Primes class >> is: integer strongProbablePrimeTo: base [
    | twos power |
    twos := (integer - 1) lowBit - 1.
    power := base raisedTo: integer - 1 >> twos modulo: integer.
    power = 1 ifTrue: [ ^true ].
    twos timesRepeat: [
      power = (integer - 1) ifTrue: [ ^true ].
      power := power * power \\ integer ].
    ^false
  ]

  "In ascending order, each as often as it divides the integer."
  Primes class >> factorsOf: integer [
    | rest divisor |
    rest := integer abs.
    divisor := 2.
    ^Array streamContents: [ :out |
      [ divisor squared <= rest ] whileTrue: [
        rest \\ divisor = 0 ifTrue: [ rest := rest // (out nextPut: divisor) ] ifFalse: [ divisor := divisor + 1 ] ].
      rest > 1 ifTrue: [ out nextPut: rest ] ]
  ]
]
