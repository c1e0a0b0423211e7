"""What ties the agent to ROS topics, besides its node."""
