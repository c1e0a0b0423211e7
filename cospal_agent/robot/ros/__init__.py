"""The arm and the trackers, on ROS."""
