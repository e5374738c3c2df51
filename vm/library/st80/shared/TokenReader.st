TokenReader extend [
  doubleFrom: word [ ^(self floatFrom: word) ifNil: [ self fail: 'expected a double' ] ]
  floatFrom: word [ <primitive: 'Float>>fromText:'> ^nil ]
]
