# Two sensors that send lines such as `robot1,1.25,0.80`. There may be up to eight, sensor_1 to sensor_8.
# With no port set, the bridge looks for the robots on tf and pose topics.
# Check this file against a port with `induction-lab probe PORT --config FILE`.
/**/sensor_bridge:
  ros__parameters:
    stale_after: 1.0  # seconds for which a sighting counts

    sensor_1:
      # Best by its name in /dev/serial/by-id, since ttyUSB0 and ttyUSB1 can swap. No port is guessed:
      # opening one restarts an Arduino, and it might be the gantry's.
      port: ""
      protocol: lines
      baud: 115200
      # ids: ["7", "12"]  # the sensor's id for each robot, if it does not use the robots' names
      # The pose of the sensor's frame in the room. `induction-lab calibrate PORT` measures it.
      x: 0.0
      y: 0.0
      yaw_degrees: 0.0
      mirrored: false

    sensor_2:
      port: ""
      protocol: lines
