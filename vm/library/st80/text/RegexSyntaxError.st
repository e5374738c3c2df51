"A regular expression is malformed."
Error subclass: RegexSyntaxError [
]
