Class {
	#name : #Shape,
	#superclass : #Object,
	#classVars : [
		'Order'
	],
	#category : #Shapes
}

{ #category : #'class initialization' }
Shape class >> initialize [
	Order := OrderedCollection with: #shape
]

{ #category : #accessing }
Shape class >> order [
	^ Order
]

{ #category : #printing }
Shape >> ! other [
	^ 'two
lines!!'
]
