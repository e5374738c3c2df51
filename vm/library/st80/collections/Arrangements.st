"Enumerates the permutations and combinations of a sequence. The action gets the same sequence each time,
 refilled."
Object subclass: Arrangements [
  | elements |
  Arrangements class >> of: sequence [ ^self new setElements: (sequence collect: [ :each | each ]) ]
  setElements: sequence [ elements := sequence ]

  permutationsDo: action [ self permuteFrom: 1 do: action ]
  permuteFrom: start do: action [
    start >= elements size ifTrue: [ ^action value: elements ].
    start to: elements size do: [ :index |
      elements swap: start with: index.
      self permuteFrom: start + 1 do: action.
      elements swap: start with: index ]
  ]
  combinations: count do: action [ self fill: (Array new: count) at: 1 from: 1 do: action ]
  fill: chosen at: slot from: start do: action [
    slot > chosen size ifTrue: [ ^action value: chosen ].
    start to: elements size - chosen size + slot do: [ :index |
      chosen at: slot put: (elements at: index).
      self fill: chosen at: slot + 1 from: index + 1 do: action ]
  ]

  tuples: count do: action [ self fillFreely: (Array new: count) at: 1 do: action ]
  fillFreely: chosen at: slot do: action [
    slot > chosen size ifTrue: [ ^action value: chosen ].
    elements do: [ :each | chosen at: slot put: each. self fillFreely: chosen at: slot + 1 do: action ]
  ]
]
