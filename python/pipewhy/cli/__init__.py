"""What the command line does, for Python programs."""
