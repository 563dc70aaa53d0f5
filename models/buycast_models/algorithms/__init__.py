"""Learning methods, a file each."""
