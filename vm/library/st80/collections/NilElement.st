"This class stands for nil in the table of a Set, where nil itself marks an empty slot."
Object subclass: NilElement [
  NilElement class >> enclosedElement [ ^nil ]
]
