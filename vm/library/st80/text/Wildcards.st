"Matches text against a pattern in which * stands for any characters and # for one."
Object subclass: Wildcards [
  Wildcards class >> pattern: pattern matches: text [
    "Only the latest star ever needs to take more, so the time is at most the product of the sizes."
    | p t star resume wanted |
    p := t := 1.
    [ t <= text size ] whileTrue: [
      wanted := pattern at: p ifAbsent: nil.
      wanted == $*
        ifTrue: [ star := p. resume := t. p := p + 1 ]
        ifFalse: [
          (wanted == $# or: [ wanted == (text at: t) ])
            ifTrue: [ p := p + 1. t := t + 1 ]
            ifFalse: [
              star ifNil: [ ^false ].
              p := star + 1.
              t := resume := resume + 1 ] ] ].
    ^(pattern copyFrom: p) allSatisfy: [ :each | each == $* ]
  ]
]
