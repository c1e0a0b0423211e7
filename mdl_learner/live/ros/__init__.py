"""The parts of the learner node that need ROS."""
