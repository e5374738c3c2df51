"A regular expression, with what it last matched. It follows all paths through the automaton at once,
 so a search takes time in proportion to the text. Subexpression 1 is the whole match."
Object subclass: RxMatcher [
  | start groupCount text found |
  RxMatcher class >> forString: source [ ^self forString: source ignoreCase: false ]
  RxMatcher class >> forString: source ignoreCase: aBoolean [
    ^self new setParser: (RegexParser on: source ignoringCase: aBoolean)
  ]
  setParser: parser [ start := parser parse. groupCount := parser groupCount ]
  asRegex [ ^self ]

  matches: aString [ ^self run: aString from: 1 anchored: true toEnd: true ]
  matchesPrefix: aString [ ^self run: aString from: 1 anchored: true toEnd: false ]
  search: aString [ ^self run: aString from: 1 anchored: false toEnd: false ]
  run: aString from: first anchored: anchored toEnd: toEnd [
    | threads |
    text := aString.
    found := nil.
    threads := OrderedCollection new.
    first to: text size + 1 do: [ :place |
      (found isNil and: [ anchored not or: [ place = first ] ])
        ifTrue: [ start enterAt: place in: text saved: (Array new: groupCount * 2) threads: threads ]
        ifFalse: [ threads isEmpty ifTrue: [ ^found notNil ] ].
      threads := self step: threads at: place toEnd: toEnd ].
    ^found notNil
  ]
  step: threads at: place toEnd: toEnd [
    | survivors |
    survivors := OrderedCollection new.
    threads do: [ :thread |
      thread key kind == #accept
        ifTrue: [ (toEnd and: [ place <= text size ]) ifFalse: [ found := thread value. ^survivors ] ]
        ifFalse: [
          (place <= text size and: [ thread key payload value: (text at: place) ]) ifTrue: [
            thread key next enterAt: place + 1 in: text saved: thread value threads: survivors ] ] ].
    ^survivors
  ]

  lastResult [ ^found notNil ]
  subexpressionCount [ ^groupCount ]
  subexpression: index [
    ^found ifNotNil: [
      (found at: index * 2) ifNotNil: [ :end | text copyFrom: (found at: index * 2 - 1) to: end - 1 ] ]
  ]

  matchingRangesIn: aString [
    ^OrderedCollection streamContents: [ :out | self rangesIn: aString do: [ :range | out nextPut: range ] ]
  ]
  rangesIn: aString do: action [
    | place range |
    place := 1.
    [ self run: aString from: place anchored: false toEnd: false ] whileTrue: [
      range := found first to: found second - 1.
      place := found second max: found first + 1.
      action value: range ]
  ]
  matchesIn: aString [ ^self matchesIn: aString collect: [ :each | each ] ]
  matchesIn: aString collect: transform [
    ^OrderedCollection streamContents: [ :out |
      self matchesIn: aString do: [ :each | out nextPut: (transform value: each) ] ]
  ]
  matchesIn: aString do: action [
    self rangesIn: aString do: [ :range | action value: (self subexpression: 1) ]
  ]
  copy: aString replacingMatchesWith: replacement [
    ^self copy: aString translatingMatchesUsing: [ :each | replacement ]
  ]
  copy: aString translatingMatchesUsing: transform [
    ^String streamContents: [ :out |
      self cut: aString
        gapsDo: [ :gap | out nextPutAll: gap ]
        matchesDo: [ :match | out nextPutAll: (transform value: match) ] ]
  ]
  split: aString [
    ^OrderedCollection streamContents: [ :out |
      self cut: aString gapsDo: [ :gap | out nextPut: gap ] matchesDo: [ :match | ] ]
  ]
  cut: aString gapsDo: gapAction matchesDo: matchAction [
    | place |
    place := 1.
    self rangesIn: aString do: [ :range |
      gapAction value: (aString copyFrom: place to: range start - 1).
      matchAction value: (self subexpression: 1).
      place := range stop + 1 ].
    gapAction value: (aString copyFrom: place)
  ]
  "Nil if nothing matched, and nil for each group that took no part."
  subexpressionRanges [ ^found ifNotNil: [ found pairsCollect: [ :first :end | end ifNotNil: [ first to: end - 1 ] ] ] ]

  "On a stream, which is left at the end of the match. Its positions count from 0."
  searchStream: in [ ^self runOn: in anchored: false toEnd: false ]
  matchesStream: in [ ^self runOn: in anchored: true toEnd: true ]
  matchesStreamPrefix: in [ ^self runOn: in anchored: true toEnd: false ]
  runOn: in anchored: anchored toEnd: toEnd [
    | whole |
    whole := (in isKindOf: ReadStream) ifTrue: [ in originalContents ] ifFalse: [ in contents ].
    ^(self run: whole from: in position + 1 anchored: anchored toEnd: toEnd) and: [ in position: found second - 1. true ]
  ]
  subBeginning: index [ ^self positionsInSlot: index * 2 - 1 ]
  subEnd: index [ ^self positionsInSlot: index * 2 ]
  positionsInSlot: slot [ ^(found ifNotNil: [ found at: slot ]) ifNil: [ #() ] ifNotNil: [ :place | { place - 1 } ] ]
]
