"The class of false."
Boolean subclass: False [
  ifTrue: consequent [ ^nil ]
  ifFalse: alternative [ ^alternative value ]
  ifTrue: consequent ifFalse: alternative [ ^alternative value ]
  ifFalse: alternative ifTrue: consequent [ ^alternative value ]
  not [ ^true ]
  and: aBlock [ ^false ]
  or: aBlock [ ^aBlock value ]
  & aBoolean [ ^false ]
  | aBoolean [ ^aBoolean ]
]
