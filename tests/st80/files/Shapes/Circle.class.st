"
Its superclass comes later in the alphabet. It is ""round"".
"
Class {
	#name : 'Circle',
	#superclass : 'Shape',
	#traits : 'TNamed @ {#place->#rank} - {#rank}',
	#classTraits : 'TNamed classTrait',
	#instVars : [
		'radius'
	],
	#category : 'Shapes-Round'
}

{ #category : 'class initialization' }
Circle class >> initialize [
	Order add: #circle
]

{ #category : 'measuring' }
Circle >> radius: aNumber [
	"A bracket ] in a comment, and one in a character: "
	radius := aNumber max: $] value
]

{ #category : 'measuring' }
Circle >> radius [
	^ radius
]
