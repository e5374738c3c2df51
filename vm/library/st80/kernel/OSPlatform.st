OSPlatform extend [
  environment [ ^OSEnvironment current ]
]
