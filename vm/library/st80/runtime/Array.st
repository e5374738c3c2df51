"Object has these too. Here they need not ask what the receiver is."
Array extend [
  size [ <primitive: 'Indexed>>size'> ]
  at: index [ <primitive: 'Indexed>>at:'> ^super at: index ]
  at: index put: value [ <primitive: 'Indexed>>at:put:'> ^super at: index put: value ]
]
