Metaobject extend [
  Metaobject class >> new [ ^self basicNew initialize; yourself ]
]
