"Pharo classes register here to be told when an image is saved or reopened, which never happens here."
Object subclass: SessionManager [
  SessionManager class >> default [ ^self new ]

  registerSystemClassNamed: name [ ^self ]
  registerToolClassNamed: name [ ^self ]
  registerUserClassNamed: name [ ^self ]
  registerNetworkClassNamed: name [ ^self ]
  unregisterClassNamed: name [ ^self ]
]
