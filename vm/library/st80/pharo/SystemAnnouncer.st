"In Pharo this tells the tools of changes to code. Here none is announced."
Announcer subclass: SystemAnnouncer [
  SystemAnnouncer class [ | uniqueInstance | ]
  SystemAnnouncer class >> uniqueInstance [ ^uniqueInstance ifNil: [ uniqueInstance := self new ] ]
  suspendAllWhile: aBlock [ ^aBlock value ]
]
