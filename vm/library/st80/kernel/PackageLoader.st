"Lets a GNU Smalltalk script ask for the packages whose classes are in the library anyway."
Object subclass: PackageLoader [
  PackageLoader class >> canLoad: name [ ^#('Kernel' 'SUnit' 'Announcements') includes: name asString ]
  PackageLoader class >> fileInPackages: names [ names do: [ :each | self fileInPackage: each ] ]
  PackageLoader class >> fileInPackage: name [
    (self canLoad: name) ifFalse: [
      Warning signal: 'GNU Smalltalk''s package ' , name , ' is not in the library; load its files with --load' ]
  ]
]
