"Something that a handler may care to know. If none does, signal answers nil."
Exception subclass: Notification [
  defaultAction [ ^nil ]
]
