"There is no user interface. Work that would show its progress just runs, and what it tells the bar is dropped."
Object subclass: UIManager [
  UIManager class >> default [ ^self new ]
  inform: text [ text displayNl ]
  informUser: text during: work [ ^work value ]
  informUserDuring: work [ ^work cull: ValueHolder new ]
  displayProgress: title from: low to: high during: work [ ^work cull: ValueHolder new ]
]
