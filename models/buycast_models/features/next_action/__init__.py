"""Features for a visitor's next action."""
