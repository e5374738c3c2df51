"An argument that a method cannot use."
InvalidValue subclass: InvalidArgument [ ]
