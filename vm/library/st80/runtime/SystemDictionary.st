SystemDictionary extend [
  "Every assignment to a global or a class variable is sent as this."
  global: name put: value [ <primitive: 'System>>global:put:'> ]
]
