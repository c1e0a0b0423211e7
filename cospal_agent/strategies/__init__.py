"""Ways to choose the next move."""
