"Red, green, blue and opacity, each from 0 to 1. As in Pharo, the first three are kept in ten bits each, and the last in eight."
Object subclass: Color [
  | rgb alpha |
  Color class >> r: red g: green b: blue [ ^self r: red g: green b: blue alpha: 1 ]
  Color class >> r: red g: green b: blue range: top [ ^self r: red / top g: green / top b: blue / top ]
  Color class >> r: red g: green b: blue alpha: opacity [
    ^self new
      setRGB: ({ red. green. blue } inject: 0 into: [ :bits :each | bits << 10 + ((each min: 1 max: 0) * 1023) rounded ]);
      setAlpha: opacity
  ]
  Color class >> h: hue s: saturation v: brightness [
    | parts |
    parts := #(5 3 1) collect: [ :shift |
      | place |
      place := hue / 60 + shift \\ 6.
      1 - (saturation * ((place min: 4 - place) min: 1 max: 0)) * brightness ].
    ^self r: parts first g: parts second b: parts third
  ]
  Color class >> gray: level [ ^self r: level g: level b: level ]
  Color class >> fromHexString: text [
    | digits bytes |
    digits := text withoutPrefix: '#'.
    digits size = 3 ifTrue: [ digits := digits flatCollect: [ :each | each , each ] ].
    ((#(6 8) includes: digits size) and: [ digits allSatisfy: [ :each | each isDigit: 16 ] ]) ifFalse: [
      ^self error: text printString , ' is not a colour' ].
    bytes := (ByteArray readHexFrom: digits) asArray / 255.
    ^self r: bytes first g: bytes second b: bytes third alpha: (bytes at: 4 ifAbsent: [ 1 ])
  ]
  Color class >> fromString: text [ ^(self named: (text withoutPrefix: '#') asLowercase) ifNil: [ self fromHexString: text ] ]
  Color class >> registeredColorNames [ ^#(#black #white #gray #red #green #blue #cyan #magenta #yellow #orange #transparent) ]
  Color class >> named: name [ ^(self registeredColorNames includes: name) ifTrue: [ self perform: name asSymbol ] ]
  Color class >> black [ ^self gray: 0 ]
  Color class >> white [ ^self gray: 1 ]
  Color class >> gray [ ^self gray: 0.5 ]
  Color class >> red [ ^self r: 1 g: 0 b: 0 ]
  Color class >> green [ ^self r: 0 g: 1 b: 0 ]
  Color class >> blue [ ^self r: 0 g: 0 b: 1 ]
  Color class >> cyan [ ^self r: 0 g: 1 b: 1 ]
  Color class >> magenta [ ^self r: 1 g: 0 b: 1 ]
  Color class >> yellow [ ^self r: 1 g: 1 b: 0 ]
  Color class >> orange [ ^self r: 1 g: 0.6 b: 0 ]
  Color class >> transparent [ ^self black alpha: 0 ]

  setRGB: bits [ rgb := bits ]
  setAlpha: opacity [ alpha := ((opacity min: 1 max: 0) * 255) rounded ]
  red [ ^(rgb >> 20) / 1023.0 ]
  green [ ^(rgb >> 10 bitAnd: 1023) / 1023.0 ]
  blue [ ^(rgb bitAnd: 1023) / 1023.0 ]
  alpha [ ^alpha / 255.0 ]
  alpha: opacity [ ^self copy setAlpha: opacity ]
  components [ ^{ self red. self green. self blue } ]
  brightness [ ^self components max ]
  name [ ^Color registeredColorNames detect: [ :each | (Color named: each) = self ] ifNone: [ #unnamed ] ]
  isColor [ ^true ]
  isOpaque [ ^alpha = 255 ]
  isTranslucent [ ^alpha < 255 ]
  isTransparent [ ^alpha = 0 ]

  "The share is mine."
  mixed: share with: other [
    | parts |
    parts := self components * share + (other components * (1 - share)).
    ^self class r: parts first g: parts second b: parts third alpha: self alpha
  ]
  lighter [ ^self mixed: 0.92 with: Color white ]
  darker [ ^self mixed: 0.92 with: Color black ]
  muchLighter [ ^self mixed: 0.25 with: Color white ]
  muchDarker [ ^self mixed: 0.5 with: Color black ]

  = other [ ^other isColor and: [ self components = other components and: [ self alpha = other alpha ] ] ]
  hash [ ^rgb bitXor: alpha ]
  asColor [ ^self ]
  asHexString [ ^(self components * 255) rounded asByteArray hex asUppercase ]
  storeOn: out [ out << '(Color r: ' << self red << ' g: ' << self green << ' b: ' << self blue << ' alpha: ' << self alpha << $) ]
  printOn: out [ self name == #unnamed ifTrue: [ self storeOn: out ] ifFalse: [ out << 'Color ' << self name ] ]
]
