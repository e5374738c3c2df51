Trait {
	#name : #TNamed,
	#instVars : [
		'label'
	],
	#category : #Shapes
}

{ #category : #naming }
TNamed >> label [
	^ label ifNil: [ label := self class name ]
]

{ #category : #naming }
TNamed >> rank [
	^ 1
]
