"How portable SUnit code names the classes that differ between dialects."
Object subclass: SUnitNameResolver [
  SUnitNameResolver class >> classNamed: name [ ^Smalltalk classNamed: name ]
  SUnitNameResolver class >> errorObject [ ^Error ]
  SUnitNameResolver class >> mnuExceptionObject [ ^MessageNotUnderstood ]
  SUnitNameResolver class >> notificationObject [ ^Notification ]
  SUnitNameResolver class >> defaultLogDevice [ ^Transcript ]
]
