Extension { #name : #Morph }

{ #category : #'*Shapes' }
Morph >> asCircle [
	^ 200 asCircle
]
