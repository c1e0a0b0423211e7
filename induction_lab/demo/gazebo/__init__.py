"""What `make gazebo` does: learn the sorter with the simulated arm and camera, and finish a board."""
