"""The shape sorter on a table: an arm, a tracker, and the one world that they make. Free of ROS."""
