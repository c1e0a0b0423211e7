"""The bridge's parts that use ROS."""
