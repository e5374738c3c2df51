"Sockets and remote objects, over loopback."
TestCase subclass: RemoteObjectTest [
  | server connection |

  setUp [
    server := RemoteServer listenOn: 0.
    connection := RemoteConnection toPort: server port
  ]
  tearDown [ connection close. server close ]

  remote: anObject [
    server export: anObject as: 'it'.
    ^connection at: 'it'
  ]

  testValuesAreCopied [
    | table values |
    table := self remote: Dictionary new.
    values := { 1 / 3. 2 raisedTo: 70. 0.1. 'naïve λ'. #(#a $b nil) }.
    table at: #key put: values.
    self assert: (table at: #key) equals: values.
    self assert: table size equals: 1.
    self assert: table printString equals: 'a RemoteObject'
  ]

  testAnErrorComesBack [
    self
      assert: ([ (self remote: Dictionary new) at: #absent ]
        on: RemoteError do: [ :error | error remoteClassName ])
      equals: 'KeyNotFound'
  ]

  testReflectionIsNotExported [
    | row |
    row := self remote: OrderedCollection new.
    { [ row instVarAt: 1 put: 0 ]. [ row perform: #size ]. [ row become: 'a' ].
      [ row basicAt: 1 ] } do: [ :each |
      self assert: (each on: RemoteError do: [ :error | error remoteClassName ]) equals: 'AccessDenied' ]
  ]

  testAClosedServer [
    | row |
    row := self remote: OrderedCollection new.
    server close.
    self should: [ row size ] raise: ConnectionLost
  ]

  testASocketCarriesStrings [
    | listener client |
    listener := Socket listenOn: 0.
    [ | peer | peer := listener accept. peer send: peer receive reversed; close ] fork.
    client := Socket connectTo: '127.0.0.1' port: listener port.
    self assert: (client send: 'abc'; receive) equals: 'cba'.
    self assert: client receive isNil.
    client close.
    listener close
  ]
]
