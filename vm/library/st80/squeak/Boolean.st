Boolean extend [
  and: first and: second and: third [ ^(self and: first and: second) and: third ]
  or: first or: second or: third [ ^(self or: first or: second) or: third ]
]
