"""A simulated room: wheeled robots, their behaviours, and noisy sensors that watch them."""
