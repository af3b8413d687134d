"""The functions that users call: the specification, with the searches plugged in."""
