# The sorter's agent on a gantry with GRBL 1.1, grblHAL or FluidNC. Fill in what is commented out.
/**/cospal_agent:
  ros__parameters:
    world: grbl
    # board: /home/lab/board.yaml  # a file like board.yaml, with your holes and pieces
    grbl:
      port: /dev/ttyUSB0
      open_command: M5
      close_command: M3 S1000
      grip_seconds: 0.5
    motion:
      # The machine position, in metres, with the fingertips on the centre of cell (0, 0); then the angle in
      # degrees from the gantry's x to the board's.
      # board_pose: [-0.25, -0.70, -0.28, 0.0]
      speed: 0.03  # m/s
      single_step: true  # for a first run: each move, and the homing, waits for Step
      margin: 1.0  # m; the workspace must take in the corner where the gantry homes
    # tracker:
      # The same point in the tracker's frame: x, y, z in metres, then roll, pitch, yaw in degrees.
      # board_pose: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
