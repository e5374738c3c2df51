Vat extend [
  Vat class >> new [ Vat prepare. ^self basicNew initialize; yourself ]
]
