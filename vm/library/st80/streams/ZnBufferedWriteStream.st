"Pharo puts this around a file to write it quickly. Here the VM buffers what is written."
StreamWrapper subclass: ZnBufferedWriteStream [
  sizeBuffer: size [ ]
]
