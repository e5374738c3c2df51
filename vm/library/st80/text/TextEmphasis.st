"An attribute of a Text, such as bold."
Object subclass: TextEmphasis [
  | emphasisCode |
  TextEmphasis class >> normal [ ^self new emphasisCode: 0 ]
  TextEmphasis class >> bold [ ^self new emphasisCode: 1 ]
  TextEmphasis class >> italic [ ^self new emphasisCode: 2 ]
  TextEmphasis class >> underlined [ ^self new emphasisCode: 4 ]
  TextEmphasis class >> struckOut [ ^self new emphasisCode: 16 ]
  emphasisCode [ ^emphasisCode ]
  emphasisCode: bits [ emphasisCode := bits ]
  = other [ ^self class == other class and: [ emphasisCode = other emphasisCode ] ]
  hash [ ^emphasisCode hash ]
]
