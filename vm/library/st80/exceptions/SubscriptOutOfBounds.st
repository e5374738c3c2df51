"An index that a collection does not have."
Error subclass: SubscriptOutOfBounds [
  | subscript lowerBound upperBound |

  SubscriptOutOfBounds class >> signalFor: index [ ^self signalFor: index lowerBound: nil upperBound: nil ]
  SubscriptOutOfBounds class >> signalFor: index lowerBound: low upperBound: high [
    ^self signalFor: index lowerBound: low upperBound: high in: nil
  ]
  SubscriptOutOfBounds class >> signalFor: index lowerBound: low upperBound: high in: aCollection [
    ^self new subscript: index; lowerBound: low; upperBound: high; signaler: aCollection; signal
  ]
  SubscriptOutOfBounds class >> signalOn: aCollection withIndex: index [
    ^self signalFor: index lowerBound: 1 upperBound: aCollection size in: aCollection
  ]

  subscript [ ^subscript ]
  subscript: index [ subscript := index ]
  lowerBound [ ^lowerBound ]
  lowerBound: index [ lowerBound := index ]
  upperBound [ ^upperBound ]
  upperBound: index [ upperBound := index ]
  collection [ ^signaler ]

  standardMessageText [
    | text |
    text := 'index ' , subscript printString , ' is out of bounds'.
    signaler ifNotNil: [ text := text , ' for ' , signaler class nameWithArticle ].
    upperBound ifNil: [ ^text ].
    upperBound < lowerBound ifTrue: [ ^text , ': it is empty' ].
    ^text , ': it must be between ' , lowerBound printString , ' and ' , upperBound printString
  ]
]
