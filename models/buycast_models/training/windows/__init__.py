"""Training for a yes/no question about the window after a moment."""
