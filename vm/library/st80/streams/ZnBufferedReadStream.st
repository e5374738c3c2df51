"Pharo puts this around a file to read it quickly. Here a FileStream has its own buffer."
StreamWrapper subclass: ZnBufferedReadStream [
  sizeBuffer: size [ ]
]
