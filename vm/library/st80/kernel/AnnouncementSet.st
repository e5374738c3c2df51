"Several classes of Announcement, joined by commas, for one subscription."
Object subclass: AnnouncementSet [
  | kinds |

  initialize [ kinds := #() ]
  , kind [ ^self copy setKinds: (kinds copyWith: kind) ]
  setKinds: anArray [ kinds := anArray ]
  handlesAnnouncement: anAnnouncement [
    ^kinds anySatisfy: [ :each | each handlesAnnouncement: anAnnouncement ]
  ]
]
