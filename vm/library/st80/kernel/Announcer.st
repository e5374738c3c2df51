"Gives each announcement to those who subscribed to its class, in the order in which they did.
 Subscriptions are strong: they keep their subscribers alive."
Object subclass: Announcer [
  | subscriptions |

  initialize [ subscriptions := OrderedCollection new ]
  numberOfSubscriptions [ ^subscriptions size ]
  hasSubscriber: anObject [ ^subscriptions anySatisfy: [ :each | each subscriber == anObject ] ]

  when: aClass do: aBlock [ ^self when: aClass do: aBlock for: aBlock ]
  when: aClass send: selector to: anObject [
    ^self when: aClass do: (MessageSend receiver: anObject selector: selector) for: anObject
  ]
  when: aClass do: aBlock for: subscriber [
    ^subscriptions add:
      (AnnouncementSubscription new setAnnouncer: self kind: aClass action: aBlock subscriber: subscriber)
  ]
  on: aClass do: aBlock [ ^self when: aClass do: aBlock ]
  on: aClass send: selector to: anObject [ ^self when: aClass send: selector to: anObject ]
  unsubscribe: anObject [ subscriptions := subscriptions reject: [ :each | each subscriber == anObject ] ]
  removeSubscription: aSubscription [ subscriptions remove: aSubscription ifAbsent: [ nil ] ]

  "An action may subscribe or unsubscribe; that counts from the next announcement."
  announce: announcementOrClass [
    | announcement |
    announcement := announcementOrClass asAnnouncement.
    subscriptions asArray do: [ :each | each deliver: announcement ].
    ^announcement
  ]

  weak [ ^self ]
  when: aClass doOnce: aBlock for: subscriber [
    | subscription |
    ^subscription := self when: aClass do: [ :news | self removeSubscription: subscription. aBlock cull: news ] for: subscriber
  ]
]
