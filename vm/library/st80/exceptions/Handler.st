Handler extend [
  "The action may be a Symbol, as in `on: Warning do: #resume`."
  handle: exception [ ^action cull: exception ]
]
