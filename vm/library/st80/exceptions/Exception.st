"Something that a handler may deal with. The handler runs before anything is unwound."
Object subclass: Exception [
  | messageText tag signaler wasSignalled activeHandler resumptionPoint resignalPoint |

  Exception class >> signal [ ^self new signal ]
  Exception class >> signal: text [ ^self new signal: text ]
  Exception class >> signal: text withTag: anObject [ ^self new tag: anObject; signal: text ]
  Exception class >> handles: anException [ ^anException isKindOf: self ]
  Exception class >> , selector [ ^ExceptionSet new add: self; add: selector; yourself ]
  Exception class >> - selector [ ^ExceptionSet new add: self; exclude: selector; yourself ]

  "Sent by the VM in place of a primitive that failed."
  Exception class >> primitiveFailed: text [ ^self signal: text ]

  messageText [ ^messageText ifNil: [ self standardMessageText ] ]
  messageText: text [ messageText := text ]
  tag [ ^tag ifNil: [ self messageText ] ]
  tag: anObject [ tag := anObject ]
  signaler [ ^signaler ]
  signaler: anObject [ signaler := anObject ]
  receiver [ ^signaler ]
  isResumable [ ^true ]

  "Once signalled, an exception always has a text. A subclass may define either of description
   and messageText by the other."
  standardMessageText [
    wasSignalled ifNil: [ ^nil ].
    messageText := ''.
    ^[ self description ] ensure: [ messageText := nil ]
  ]

  description [
    | name text |
    name := self class name asString.
    text := self messageText ifNil: [ ^name ].
    text isString ifFalse: [ text := text printString ].
    ^(text isEmpty or: [ text = name ]) ifTrue: [ name ] ifFalse: [ name , ': ' , text ]
  ]

  printOn: aStream [ aStream nextPutAll: self description ]

  "What happens if nothing handles this. Its answer is that of signal."
  defaultAction [ ^self noHandler ]
  noHandler [ ^UnhandledError signalForException: self ]

  signal [ ^(self signalAnswering: [ :value | ^value ]) signal ]
  signal: text [ self messageText: text. ^self signal ]

  return [ self return: nil ]
  return: value [ self activeHandler return: value ]
  retry [ self activeHandler retry: nil ]
  retryUsing: aBlock [ self activeHandler retry: aBlock ]
  resume [ self resume: self defaultResumeValue ]
  defaultResumeValue [ ^nil ]

  resume: value [
    self isResumable ifFalse: [ ^IllegalResumeAttempt signal: 'cannot resume ' , self description ].
    self resumeUnchecked: value
  ]

  resumeUnchecked: value [ self activeHandler. resumptionPoint value: value ]
  resignalAs: replacement [ self activeHandler. resignalPoint value: replacement ]
  pass [ self resumeUnchecked: self outer ]

  "As pass, but an outer handler that resumes comes back here."
  outer [ ^self signalFrom: self activeHandler outer resignalAt: resignalPoint ]

  isNested [ ^(self handlerFrom: self activeHandler outer) notNil ]

  activeHandler [ ^activeHandler ifNil: [ Error signal: self description , ' is not being handled' ] ]

  "Gives the block the value of signal, or else answers the exception to signal in place of this one."
  signalAnswering: exit [
    wasSignalled := true.
    exit value: (self signalFrom: Handler innermost resignalAt: [ :replacement | ^replacement ])
  ]

  handlerFrom: innermost [
    | candidate |
    candidate := innermost.
    [ candidate isNil or: [ candidate handles: self ] ] whileFalse: [ candidate := candidate outer ].
    ^candidate
  ]

  "What the handler itself signals goes to the handlers outside it."
  signalFrom: first resignalAt: restart [
    | chosen innermost earlierHandler earlierResumption earlierRestart |
    chosen := (self handlerFrom: first) ifNil: [ ^self defaultAction ].
    innermost := Handler innermost.
    earlierHandler := activeHandler.
    earlierResumption := resumptionPoint.
    earlierRestart := resignalPoint.
    activeHandler := chosen.
    resumptionPoint := [ :value | ^value ].
    resignalPoint := restart.
    Handler innermost: chosen outer.
    [ chosen return: (chosen handle: self) ] ensure: [
      Handler innermost: innermost.
      activeHandler := earlierHandler.
      resumptionPoint := earlierResumption.
      resignalPoint := earlierRestart ]
  ]
]
