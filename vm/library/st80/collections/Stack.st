"A last-in, first-out list. It enumerates from the top down."
LinkedList subclass: Stack [
  | depth |
  initialize [ depth := 0 ]
  push: element [ self addFirst: (ValueLink value: element). ^element ]
  pop [ ^self removeFirst ]
  top [ ^self first ]
  size [ ^depth ]
  insert: element afterLink: previous [ depth := depth + 1. ^super insert: element afterLink: previous ]
  unlink: link after: previous [ depth := depth - 1. ^super unlink: link after: previous ]
  removeAll [ depth := 0. super removeAll ]
]
