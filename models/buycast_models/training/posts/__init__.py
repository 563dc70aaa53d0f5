"""Training for the class of a post."""
