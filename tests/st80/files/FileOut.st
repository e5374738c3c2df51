'From a file-out of 4 January'!
Object subclass: #Greeter
	instanceVariableNames: 'name'
	classVariableNames: 'Mark'
	poolDictionaries: ''
	category: 'Samples-Greeting'!
!Greeter commentStamp: '<historical>' prior: 0!
It's a "comment that holds anything!! Even this: ]!

!Greeter methodsFor: 'greeting' stamp: '1/4/2027 10:00'!
name: aString
	"Don't stop here!!"
	name _ aString! !

!Greeter methodsFor: 'greeting' stamp: '1/4/2027 10:01'!
greeting
	^ 'Hello!! ', name, (String with: Mark)! !

"-- -- -- -- -- -- -- -- "!

Greeter class
	instanceVariableNames: 'usual'!

!Greeter class methodsFor: 'class initialization' stamp: ''!
initialize
	Mark _ $!!.
	usual _ self new name: 'you'!
usual
	↑ usual! !

!Greeter reorganize!
('greeting' name: greeting)
!

Greeter initialize!
