"One subscriber's wish to hear of some announcements."
Object subclass: AnnouncementSubscription [
  | announcer announcementClass action subscriber |

  setAnnouncer: anAnnouncer kind: aClass action: aBlock subscriber: anObject [
    announcer := anAnnouncer.
    announcementClass := aClass.
    action := aBlock.
    subscriber := anObject
  ]
  announcer [ ^announcer ]
  announcementClass [ ^announcementClass ]
  action [ ^action ]
  subscriber [ ^subscriber ]
  deliver: anAnnouncement [
    (announcementClass handlesAnnouncement: anAnnouncement)
      ifTrue: [ action cull: anAnnouncement cull: announcer ]
  ]
]
