"An object that cannot do what was asked in its present state."
InvalidValue subclass: InvalidState [ ]
