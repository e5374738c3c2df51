Promise extend [
  Promise class >> new [ ^self basicNew initialize; yourself ]
]
