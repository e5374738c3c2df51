Symbol extend [
  "The selector with a parameter after each part: at: a1 put: a2."
  asPattern [ <primitive: 'String>>asPattern'> ]
]
