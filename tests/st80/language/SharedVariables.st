"Class variables, pools and class-instance variables, and a class that is reshaped while it has instances."
Smalltalk at: #Colours put: (Dictionary new at: #Red put: 1; yourself)!

SharedPool subclass: #Limits
  instanceVariableNames: '' classVariableNames: 'Most' poolDictionaries: '' category: 'Tests'!

!Limits class methodsFor: 'setting up'!
initialize
  Most _ 99! !

Object subclass: #Counter
  instanceVariableNames: 'step' classVariableNames: 'Total' poolDictionaries: 'Colours Limits' category: 'Tests'!
Counter class instanceVariableNames: 'made'!

Counter subclass: #Double
  instanceVariableNames: '' classVariableNames: '' poolDictionaries: '' category: 'Tests'!

!Counter class methodsFor: 'counting'!
new
  made := (made ifNil: [0]) + 1.
  ^super new!
made
  ^made!
total
  ^Total! !

!Counter methodsFor: 'counting'!
count
  step := (step ifNil: [0]) + 1.
  Total := (Total ifNil: [0]) + 1.
  Red := Red + 1.
  ^{step. Total. Red. Most}! !

Limits initialize!

| kept |
Counter total printNl.
kept := Double new.
11 timesRepeat: [Counter new count].
kept count printNl.
{Counter made. Double made. Double total. Colours at: #Red. Smalltalk includesKey: #Total} printNl.

Counter addInstVarName: 'added'.
Counter class instanceVariableNames: 'first made'.
Counter compile: 'add added := step * 10. ^added'.
{kept count. kept add. kept class == Double. Counter made. Double made. Counter instVarNames} printNl!
