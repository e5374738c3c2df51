"An element of a DoubleLinkedList."
ValueLink subclass: DoubleLink [
  | previousLink |
  previousLink [ ^previousLink ]
  previousLink: link [ previousLink := link ]
]
