"Classes with both named and indexed variables."
Object subclass: Named [
  | name count |
  name [ ^name ]
  name: aString [ name := aString. count := 0 ]
  bump [ ^count := count + 1 ]
]

Named subclass: Row [
  | extra |
  <shape: #pointer>
  extra [ ^extra ]
  bump [ extra := {name. super bump}. ^count ]
]

Object subclass: Packet [
  | next |
  <shape: #byte>
  next [ ^next ]
  next: aPacket [ next := aPacket ]
  sum [ | sum | sum := 0. 1 to: self size do: [:index | sum := sum + (self at: index)]. ^sum ]
]

| row chain sum |
row := (Row new: 3) name: 'row'; yourself.
1 to: 12 do: [:turn | row at: turn \\ 3 + 1 put: row bump. (Named new name: 'plain') bump].
{row size. row name. row extra. row at: 1. row at: 3. row instVarAt: 2. row shallowCopy at: 2} printNl.

"Only the named variable of each packet keeps the next alive."
1 to: 20 do: [:size |
  chain := (Packet new: size) next: chain; yourself.
  1 to: size do: [:index | chain at: index put: index * size \\ 256]].
Smalltalk garbageCollect.
sum := 0.
[sum := sum + chain sum. chain next notNil] whileTrue: [chain := chain next].
{sum. (Packet new: 9) sum. Packet isBytes. Row isVariable. Named isVariable} printNl.

{[chain at: 1 put: 256]. [chain at: 1 put: $a]. [chain at: 2]. [row at: 0]. [Named new: 1]. [Row new: -1]}
  do: [:each | (each on: Error do: [:error | #refused]) printNl].
