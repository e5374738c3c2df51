"Every form of literal."
'it''s' displayNl.
{16r1F. -16rFF. 2r101. 36rZ. 8r17e2. 1e3. 1_000. 3--2. 16r-A} printNl.
{1.5. 2r1.1. 1.5e2. 1.5e-2. 1d2. 2.0q0. -0.0. 1e-2} printNl.
{3.14s2. 2s3. -1.5s. 0.1s1 + 0.2s1} printNl.
{100000000000000000000. -4611686018427387904. -4611686018427387905} collect: [:each | each class printNl].
#(one two: three:four: + -1 - 1 (2 #(3)) $a $' 'text' #sym nil true #[1 2] #'a b') printNl.
{#at:put:. #+. #'two words'. #+ numArgs. #[0 255 16rA]. $  value. $<65>} printNl.
{. 1.. 2. } printNl.

"A literal is one object, however often it is evaluated."
Object subclass: Holder [
  array [ ^#(1 2) ]
  string [ ^'a' ]
  tagged [ <first> | unused | <second: 2 and: 'two'> ^self ]
  unreachable [ ^1. 2 printNl ]
]
{Holder new array == Holder new array. Holder new string == Holder new string. 'a' == 'a'} printNl.
((Holder >> #tagged) pragmas collect: [:each | {each selector. each arguments}]) asArray printNl.
Holder new unreachable printNl.
