"An object of a class that a method cannot use."
InvalidValue subclass: WrongClass [
  WrongClass class >> signalOn: anObject mustBe: aClass [
    ^self signalOn: anObject reason: 'its class must be ' , aClass printString
  ]
]
