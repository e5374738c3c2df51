"Bytes or characters that an encoding does not have."
Error subclass: ZnCharacterEncodingError [ ]
