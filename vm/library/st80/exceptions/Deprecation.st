"The use of a method that is to be removed. It passes in silence unless it is handled."
Warning subclass: Deprecation [
  defaultAction [ ^nil ]
]
