"""Where robots are, from ROS's pose topics and tf. Bags and the live bridge both use this, without ROS."""
