"A subclass holds what Pharo's tools know about a package. Nothing here reads it."
Object subclass: PackageManifest [ ]
