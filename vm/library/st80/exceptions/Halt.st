"A breakpoint. There is no debugger, so it ends the program unless it is handled."
Exception subclass: Halt [
  Halt class >> now [ self signal ]
  Halt class >> if: condition [ condition value ifTrue: [ self signal ] ]
]
