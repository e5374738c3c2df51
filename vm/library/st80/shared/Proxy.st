Proxy extend [
  Proxy class >> identitySelectors [
    ^identitySelectors ifNil: [
      identitySelectors := ObjectTable withKeys: #(#== #~~ #identityHash #yourself #-> #isNil #notNil
        #ifNil: #ifNotNil: #ifNil:ifNotNil: #ifNotNil:ifNil:) ]
  ]
  Proxy class >> localSelectors [
    ^localSelectors ifNil: [
      localSelectors := ObjectTable withKeys: self identitySelectors keys , #(#= #~= #hash #class #isKindOf:
        #asString #printOn: #printString #displayOn: #displayString #print #printNl #display #displayNl) ]
  ]

  printOn: aStream [ handler printOn: aStream ]
]
