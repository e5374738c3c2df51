"A string that is given a wide character stays the same object, with the same hash as its equals."
String subclass: Label [
  | owner |
  owner [ ^owner ]
  owner: anObject [ owner := anObject ]
]

| lambda strings label set copy |
lambda := Character value: 955.
strings := (1 to: 12) collect: [:index | String new: 5 withAll: $a].
1 to: 12 do: [:index | | string |
  string := strings at: index.
  string at: index \\ 5 + 1 put: (index \\ 3 = 0 ifTrue: [lambda] ifFalse: [Character value: 232 + index]).
  Array new: 50].
Smalltalk garbageCollect.
(strings inject: 0 into: [:sum :each | each inject: sum into: [:all :letter | all + letter value]]) printNl.
((strings at: 3), (strings at: 1)) displayNl.

copy := (strings at: 3) copy.
(strings at: 3) at: 4 put: $a.
set := Set with: 'aaaaa'.
{copy at: 4. (strings at: 3) = 'aaaaa'. set includes: (strings at: 3). (strings at: 3) asSymbol == #aaaaa} displayNl.
(copy replaceFrom: 2 to: 5 with: copy startingAt: 1) displayNl.
('abcde' copy replaceFrom: 1 to: 2 with: copy startingAt: 4) displayNl.

label := (Label new: 2) owner: (Array with: 'kept' copy); yourself.
label at: 1 put: $x; at: 2 put: lambda.
label := label shallowCopy.
Smalltalk garbageCollect.
{label size. label owner first. label = ('x', lambda asString). label class} printNl.
([label at: 1 put: 65] on: Error do: [:error | #refused]) printNl.
([#symbol at: 1 put: $a] on: Error do: [:error | #refused]) printNl.
!

"Short strings are compared a word at a time, and what lies beyond their ends must not count."
| texts count |
texts := #('' 'a' 'b' 'ab' 'ac' 'abcdefgh' 'abcdefgi' 'abcdefghi' 'abcdefghj' #a #ab), {'λ'. 'aλ' copyFrom: 1 to: 1}.
count := 0.
texts do: [:left |
  texts do: [:right | left = right copy ifTrue: [count := count + 1]].
  left do: [:each | each asString = 'a' ifTrue: [count := count + 100]]].
count printNl.
(((Array new: 11) atAllPut: texts; yourself) count: [:each | each == texts]) printNl.
