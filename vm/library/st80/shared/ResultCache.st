ResultCache extend [
  "Replaces that of the shared source, to key each argument by keyFor:."
  entryFor: message to: receiver [
    | table key |
    table := results at: receiver ifAbsentPut: [ ObjectTable new ].
    key := message selector.
    message arguments do: [ :argument |
      table := table at: key ifAbsentPut: [ ObjectTable new ].
      key := self keyFor: argument ].
    ^table at: key ifAbsentPut: [ false -> nil ]
  ]

  "A string may change later, and equal numbers need not be identical, so these are keyed by their text."
  keyFor: argument [
    | class |
    class := Mirror classOf: argument.
    (class == SmallInteger or: [ class == Float ]) ifTrue: [ ^argument ].
    ^(class == String or: [ class inheritsFrom: Number ]) ifTrue: [ argument storeString ] ifFalse: [ argument ]
  ]
]
