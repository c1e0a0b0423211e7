# The agent with the arm in Gazebo. Both nodes also need `board`, the path of one board file, such as
# gazebo_board.yaml; sim.launch.py sets it.
/**/gazebo_bridge:
  ros__parameters:
    window: false
    speed: 1.0  # real-time factor

/**/cospal_agent:
  ros__parameters:
    world: ros2_control  # to the agent, the bridge is an arm like any other
    log: ~/.ros/induction_lab/trials_gazebo.jsonl  # apart from the trials of a real arm
    tracker:
      board_pose: [0.4, -0.315, 0.03, 0.0, 0.0, 0.0]
      stale_after: 10.0  # a busy machine slows the simulation down, which harms nothing
    motion:
      board_pose: [0.4, -0.315, 0.03, 0.0]
      speed: 0.8
      carry_speed: 0.25  # in steps of 4 ms a held piece creeps, by up to 3 mm for each m/s, unseen by a camera
      clearance: 0.01
      margin: 0.5  # takes in where the arm starts, however small the board
      reset_service: gazebo_bridge/reset
    arm:
      urdf: ur5e
      tool_length: 0.2
      acceleration: 6.0
      joint_speed: 1.0
      stale_after: 10.0
      late_after: 20.0
    gripper:
      seconds: 0.1
