"News for the subscribers of an Announcer. They subscribe to a class of it, with its subclasses."
Object subclass: Announcement [
  Announcement class >> asAnnouncement [ ^self new ]
  Announcement class >> handlesAnnouncement: anAnnouncement [ ^anAnnouncement isKindOf: self ]
  Announcement class >> , other [ ^AnnouncementSet new , self , other ]

  asAnnouncement [ ^self ]
]
