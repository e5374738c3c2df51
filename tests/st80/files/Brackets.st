#!/usr/bin/env somlab
Namespace current: Bank [
  Object subclass: Account [
    | balance |
    <comment: 'Holds money!'>
    Opened := 0.

    Account class [
      | last |
      last [ ^last ]
      remember: anAccount [ ^last := anAccount ]
    ]
    Account class >> open [ Opened := Opened + 1. ^self remember: (self new setBalance: 0) ]
    Account class >> opened [ ^Opened ]
    setBalance: amount [ <category: 'private'> balance := amount ]
    < other [ ^balance < other balance ]
    | other [ ^#either ]
    balance [ ^balance ]
  ]
]

| account |
account := Bank.Account open.

Account extend [
  | owner |
  owner [ ^owner ifNil: ['nobody!'] ]
]
Account class extend [ bank [ ^#ours ] ]

Eval [ Smalltalk at: #Evaluated put: true ]
Report := {account owner. account < account. account | 3. Account opened. Account last == account. Account bank}
