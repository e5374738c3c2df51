Dictionary extend [
  atAll: keys [ ^self copyEmpty addAll: (keys asArray collect: [ :key | self associationAt: key ]); yourself ]
  removeAllKeysSuchThat: test [ self removeAllKeys: (self keys select: test) ]
]
