"A handler tried to resume an exception that cannot be resumed."
Error subclass: IllegalResumeAttempt [ ]
