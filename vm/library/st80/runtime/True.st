"The class of true."
Boolean subclass: True [
  ifTrue: consequent [ ^consequent value ]
  ifFalse: alternative [ ^nil ]
  ifTrue: consequent ifFalse: alternative [ ^consequent value ]
  ifFalse: alternative ifTrue: consequent [ ^consequent value ]
  not [ ^false ]
  and: aBlock [ ^aBlock value ]
  or: aBlock [ ^true ]
  & aBoolean [ ^aBoolean ]
  | aBoolean [ ^true ]
]
