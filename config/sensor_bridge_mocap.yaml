# Motion capture, or any tracker that publishes a geometry_msgs/PoseStamped for each robot, with z up.
/**/sensor_bridge:
  ros__parameters:
    sensor_1:
      protocol: pose
      topics: [/vrpn_mocap/robot1/pose, /vrpn_mocap/robot2/pose]  # in the room's order; "" for none
      # The pose of the tracker's frame in the room: here its origin is the middle of the floor.
      x: 2.0
      y: 1.5
      yaw_degrees: 0.0
