# The sorter's agent on a UR5e, or any ros2_control arm; docs/arm.md has the steps and the gripper's controller.
# Measure and fill in what is commented out: the node refuses to start without it.
# ROS wants every number in a list written alike, so write 0.0 rather than 0.
/**/cospal_agent:
  ros__parameters:
    world: ros2_control
    # board: /home/lab/board.yaml  # a file like gazebo_board.yaml, with your holes and pieces
    table:
      pitch: 0.09
      piece_height: 0.036
      hole_depth: 0.014
      grip_depth: 0.012
    tracker:
      topic: pieces/{piece}/pose
      # The centre of cell (0, 0) in the tracker's frame: x, y, z in metres; roll, pitch, yaw in degrees.
      # board_pose: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
    motion:
      # The same point in base_link: x, y, z in metres; yaw in degrees. Here the board's long side faces the arm.
      # board_pose: [0.4, -0.315, 0.03, 0.0]
      speed: 0.1  # m/s
      reshuffle: arm  # or operator
    arm:
      urdf: ur5e  # nominal sizes; better, the path of your arm's calibrated URDF
      base_link: base_link
      tool_link: tool0
      # tool_length: 0.2  # from tool0 to the fingertips
      trajectory_topic: /scaled_joint_trajectory_controller/joint_trajectory  # see `ros2 control list_controllers`
      joint_states_topic: /joint_states
      late_after: 5.0  # the pendant's speed slider stretches moves
    gripper:
      trajectory_topic: /gripper_controller/joint_trajectory
      joints: [left_finger_joint, right_finger_joint]
      open: 0.022
      closed: 0.002
