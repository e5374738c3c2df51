Extension { #name : #Integer }

{ #category : #'*Shapes' }
Integer >> asCircle [
	^ Circle new radius: self
]
