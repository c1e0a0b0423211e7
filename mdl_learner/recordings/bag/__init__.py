"""rosbag2 files, read and written without ROS."""

STORAGE_SUFFIXES = (".mcap", ".db3")
