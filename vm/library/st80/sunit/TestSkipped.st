"Ends a test without a verdict."
Exception subclass: TestSkipped [ ]
