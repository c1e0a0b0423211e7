# The sorter's agent on a Franka FR3 with its hand, seen by one camera. docs/arm.md has the steps.
# ROS wants every number in a list written alike, so write 0.0 rather than 0.
/**/cospal_agent:
  ros__parameters:
    world: ros2_control
    # board: /home/lab/arm_board.yaml
    table:  # low pieces, so that the wide hand passes over the stacks beside it
      pitch: 0.09
      piece_height: 0.024
      hole_depth: 0.009
      grip_depth: 0.009
    tracker:
      source: camera
    motion:
      # `induction-lab locate` writes board_pose. A good place is about [0.42, -0.315, 0.02, 0.0].
      speed: 0.1  # m/s
      single_step: true
      # boxes: ["camera stand = 0.75 -0.05 0.0 0.85 0.05 1.0"]
    arm:  # the URDF comes from robot_description
      description_topic: /robot_description
      base_link: fr3_link0
      tool_link: fr3_hand
      tool_length: 0.1129
      trajectory_topic: /fr3_arm_controller/joint_trajectory  # see `ros2 control list_controllers`
      # The driver's own topic. /joint_states goes on repeating old values after the driver has died.
      joint_states_topic: /franka/joint_states
      stale_after: 0.5  # the hand reports at 15 Hz
      tolerance: 0.001  # Franka's stock gains have no integral term; raise them if the arm stops short
    gripper:
      action: /franka_gripper/gripper_action  # see `ros2 action list`
      joint_states_topic: /franka_gripper/joint_states
      joints: [fr3_finger_joint1]
      open: 0.02  # of each finger
      closed: 0.01  # Franka counts a grasp as good only within 5 mm of this width, and the knob has 24 mm
      effort: 30.0
      fingers: [0.093, 0.022, 0.047]
      palm: [0.208, 0.064]
