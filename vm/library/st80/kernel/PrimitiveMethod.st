"A method that the VM implements."
CompiledMethod subclass: PrimitiveMethod [
  isPrimitive [ ^true ]
]
