"The class of a class, which is its only instance."
ClassDescription subclass: Metaclass [
  isMetaclass [ ^true ]
  instanceClass [ <primitive: 'Behavior>>instanceClass'> ]
  instanceSide [ ^self instanceClass ]
  soleInstance [ ^self instanceClass ]
  name [ ^self instanceClass name , ' class' ]
  classPool [ ^self instanceClass classPool ]
  classVarNames [ ^self instanceClass classVarNames ]
]
