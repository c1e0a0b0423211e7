# Qorvo DWM1001: one listener at the computer reports every tag. Set each tag to 5 Hz with `aurs 2 2`.
/**/sensor_bridge:
  ros__parameters:
    sensor_1:
      port: ""  # /dev/serial/by-id/usb-SEGGER_J-Link_...
      protocol: dwm1001
      # The tag on each robot, in the room's order. Keep the DW: ROS reads 12E5 as a number.
      ids: [DW5B21, DW12E5]
      # For a tag's own port, which sends no id, name its robot instead:
      # robot: robot1
      # The pose of the anchors' frame in the room.
      x: 0.0
      y: 0.0
      yaw_degrees: 0.0
