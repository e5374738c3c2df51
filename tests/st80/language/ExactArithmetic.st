"Each operator on the edges of its fast path. The sums were worked out in Python."
| integers digest shifts large |
integers := #(0 1 -1 7 -7 2 -2 4611686018427387903 -4611686018427387904 4611686018427387904).
digest := [:rights :operation | | sum |
  sum := 0.
  integers do: [:left | rights do: [:right | sum := sum * 31 + (operation value: left value: right) \\ 1000000007]].
  sum printNl].
digest value: integers allButFirst value: [:a :b | a // b].
digest value: integers allButFirst value: [:a :b | a \\ b].
digest value: integers allButFirst value: [:a :b | (a quo: b) - (a rem: b)].
digest value: #(1 -1 2 -7) value: [:a :b | (a / b) numerator + (a / b) denominator].
digest value: integers value: [:a :b | (a bitOr: b) + (a bitAnd: b) - (a bitXor: b)].
shifts := #(0 1 -1 5 -5 61 62 63 64 -62 -63 -64 -200).
digest value: shifts value: [:a :b | a bitShift: b].
digest value: shifts value: [:a :b | (a << b abs) + (a >> b abs)].

"9007199254740993 is the first integer that no double equals."
large := 9007199254740992.0.
#(1 2 3 4 5 9007199254740991 9007199254740992 9007199254740993) do: [:each | | answers |
  answers := {each < large. each <= large. each = large. each ~= large. large < each. large >= each}.
  each > 5 ifTrue: [answers printNl]].
{2 = 2.0. 2 == 2.0. 2 hash = 2.0 hash. 1.0e100 == 1.0e100. 0.0 == -0.0. 6 / 3. 6 / 4. 6.0 / 4. -7 // 2} printNl.
([1 // 0] on: ZeroDivide do: [:error | error resume: 5]) printNl.
