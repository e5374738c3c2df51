"Reported on standard error if nothing handles it. The program goes on."
Notification subclass: Warning [
  defaultAction [ self report: self description , (String with: Character lf). ^nil ]
  report: text [ <primitive: 'System>>errorPrint:'> ]
]
