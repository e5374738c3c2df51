"An element of a LinkedList."
Object subclass: Link [
  | nextLink |
  Link class >> nextLink: link [ ^self new nextLink: link; yourself ]
  nextLink [ ^nextLink ]
  nextLink: link [ nextLink := link ]
  asLink [ ^self ]
]
