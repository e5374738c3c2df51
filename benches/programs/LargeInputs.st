"Times Smalltalk-80's library at a size and at ten times that: somlab run LargeInputs.st [SIZE]. The default is 100000."
| size jobs time |
size := Smalltalk arguments isEmpty ifTrue: [ 100000 ] ifFalse: [ Smalltalk arguments first asNumber ].
jobs := OrderedCollection new.

jobs add: 'OrderedCollection as a queue' -> [ :keys | | queue |
  queue := OrderedCollection new.
  keys do: [ :each | queue addLast: each; addFirst: each ].
  [ queue isEmpty ] whileFalse: [ queue removeFirst ] ].
jobs add: 'Dictionary of integers' -> [ :keys | | table |
  table := Dictionary new.
  keys do: [ :each | table at: each put: each ].
  keys do: [ :each | table removeKey: each ifAbsent: [] ] ].
jobs add: 'Dictionary of strings' -> [ :keys | | table |
  table := Dictionary new.
  keys do: [ :each | table at: each printString put: each ] ].
jobs add: 'Set of points' -> [ :keys | (keys collect: [ :each | each \\ 2000 @ (each // 2000 \\ 2000) ]) asSet ].
jobs add: 'IdentitySet of objects' -> [ :keys | | set |
  set := IdentitySet new.
  keys do: [ :each | set add: Object new ] ].
jobs add: 'Bag' -> [ :keys | (keys collect: [ :each | each \\ 1000 ]) asBag ].
jobs add: 'sorting' -> [ :keys | keys asSortedCollection ].
jobs add: 'Heap' -> [ :keys | | heap |
  heap := Heap new.
  keys do: [ :each | heap add: each ].
  [ heap isEmpty ] whileFalse: [ heap removeFirst ] ].
jobs add: 'printing and parsing numbers' -> [ :keys | | text |
  text := String streamContents: [ :out | keys do: [ :each | out print: each; space ] ].
  text substrings collect: [ :each | each asNumber ] ].
jobs add: 'replacing in a string' -> [ :keys | (String new: 10 * keys size withAll: $a) copyReplaceAll: 'aa' with: 'b' ].
jobs add: 'symbols' -> [ :keys | keys do: [ :each | each printString asSymbol ] ].
jobs add: 'exceptions' -> [ :keys | keys do: [ :each | [ each / 0 ] on: ZeroDivide do: [ :error | error return: 0 ] ] ].

time := [ :job :count | | random keys |
  random := Random seed: count.
  keys := (1 to: count) collect: [ :each | random nextInt: 1000000000 ].
  Time millisecondsToRun: [ job value: keys ] ].
jobs do: [ :job |
  Transcript showCr: job key, ': ', (time value: job value value: size) printString, ' ms, and ',
    (time value: job value value: 10 * size) printString, ' ms' ]
