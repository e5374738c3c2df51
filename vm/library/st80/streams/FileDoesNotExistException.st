"A file that was to be read is not there."
FileException subclass: FileDoesNotExistException [
]
