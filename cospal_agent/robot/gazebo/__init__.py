"""The sorter and a six-axis arm in Gazebo, behind the topics that hardware has."""
