"The encoding of RFC 4648, with padding."
Object subclass: Base64 [
  Base64 class >> alphabet [ ^'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/' ]
  Base64 class >> encode: bytes [
    ^String streamContents: [ :out |
      1 to: bytes size by: 3 do: [ :start | | count group |
        count := bytes size - start + 1 min: 3.
        group := (bytes copyFrom: start to: start + count - 1) asInteger << (3 - count * 8).
        0 to: count do: [ :index | out nextPut: (self alphabet at: (group >> (3 - index * 6) bitAnd: 63) + 1) ].
        out next: 3 - count put: $= ] ]
  ]
  Base64 class >> decode: text [
    | bits count |
    bits := count := 0.
    ^ByteArray streamContents: [ :out |
      text reject: [ :each | each == $= or: [ each isSeparator ] ] thenDo: [ :each | | index |
        index := self alphabet indexOf: each ifAbsent: [ self error: each printString , ' is not Base64' ].
        bits := (bits bitAnd: 255) << 6 + index - 1.
        (count := count + 6) >= 8 ifTrue: [ out nextPut: (bits >> (count := count - 8) bitAnd: 255) ] ] ]
  ]
]
