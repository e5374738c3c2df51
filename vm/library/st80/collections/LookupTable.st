"GNU Smalltalk's name for a Dictionary whose Associations are of no interest."
Dictionary subclass: LookupTable [
]
