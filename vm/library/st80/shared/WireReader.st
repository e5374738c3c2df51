WireReader extend [
  atomTagged: tag [
    | numerator denominator |
    tag == $q ifFalse: [ ^super atomTagged: tag ].
    numerator := self integerFrom: self word.
    denominator := self tag == $i ifTrue: [ self integerFrom: self word ] ifFalse: [ 0 ].
    denominator > 0 ifFalse: [ self fail: 'expected a denominator' ].
    ^numerator / denominator
  ]
]
