"An operation on a file failed."
Error subclass: FileException [
  | fileName |
  FileException class >> signalOnFile: path because: reason [
    <hidden>
    ^self new
      fileName: path;
      signal: ((path isNil or: [ reason includesSubstring: path ])
        ifTrue: [ reason ]
        ifFalse: [ path , ': ' , reason ])
  ]
  fileName [ ^fileName ]
  fileName: path [ fileName := path ]
]
