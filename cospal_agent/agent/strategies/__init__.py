"""Ways to choose the next action."""
