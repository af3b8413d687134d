"""What an operation is asked about. Each kind of input can be rounded to doubles, simplified, saved and read."""
