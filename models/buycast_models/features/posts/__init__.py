"""Features for the class of a post."""
