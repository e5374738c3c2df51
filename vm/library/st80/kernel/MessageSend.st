"A message with its receiver. It can stand where a block is expected."
Object subclass: MessageSend [
  | receiver selector arguments |

  MessageSend class >> receiver: anObject selector: aSymbol arguments: anArray [
    ^self new receiver: anObject; selector: aSymbol; arguments: anArray; yourself
  ]
  MessageSend class >> receiver: anObject selector: aSymbol argument: argument [
    ^self receiver: anObject selector: aSymbol arguments: { argument }
  ]
  MessageSend class >> receiver: anObject selector: aSymbol [
    ^self receiver: anObject selector: aSymbol arguments: #()
  ]

  receiver [ ^receiver ]
  receiver: anObject [ receiver := anObject ]
  selector [ ^selector ]
  selector: aSymbol [ selector := aSymbol ]
  arguments [ ^arguments ]
  arguments: anArray [ arguments := anArray ]
  message [ ^Message selector: selector arguments: arguments ]
  numArgs [ ^selector numArgs ]
  isMessageSend [ ^true ]

  value [ ^self message sendTo: receiver ]
  send [ ^self value ]
  value: first [ ^self valueWithArguments: { first } ]
  value: first value: second [ ^self valueWithArguments: { first. second } ]
  cull: first [ ^self valueWithEnoughArguments: { first } ]
  cull: first cull: second [ ^self valueWithEnoughArguments: { first. second } ]
  valueWithArguments: anArray [ ^(Message selector: selector arguments: anArray) sendTo: receiver ]

  "The given arguments come first. Any that are lacking are the message's own, or nil."
  valueWithEnoughArguments: anArray [
    ^self valueWithArguments: ((1 to: self numArgs) asArray collect: [ :index |
      anArray at: index ifAbsent: [ arguments at: index ifAbsent: [ nil ] ] ])
  ]

  = other [
    ^self species == other species
      and: [ receiver == other receiver and: [ selector == other selector
        and: [ arguments = other arguments ] ] ]
  ]
  hash [ ^receiver identityHash bitXor: selector hash ]
  printOn: aStream [
    super printOn: aStream.
    aStream nextPut: $(; print: selector; nextPutAll: ' -> '; print: receiver; nextPut: $)
  ]
  value: first value: second value: third [ ^self valueWithArguments: { first. second. third } ]
  cull: first cull: second cull: third [ ^self valueWithEnoughArguments: { first. second. third } ]
]
