"""Training for a visitor's next action."""
