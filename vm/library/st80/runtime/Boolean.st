"True or false."
Object subclass: Boolean [ ]
