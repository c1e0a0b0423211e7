# Motion capture, or any tracker with a pose topic for each robot. With y up, write `up: y` in the room file.
/**/sensor_bridge:
  ros__parameters:
    sensor_1:
      protocol: pose
      topics: [/vrpn_mocap/robot1/pose, /vrpn_mocap/robot2/pose]  # in the room's order; "" for none
      # ids: [robot1/base_link, robot2/base_link]  # tf frames, in place of topics
      # The pose of the tracker's frame in the room: here its origin is the middle of the floor.
      x: 2.0
      y: 1.5
      yaw_degrees: 0.0
