"Asks a handler to give up the work in hand."
Exception subclass: Abort [ ]
