# The sorter's agent on a UR5e with a Robotiq 2F-85, seen by one camera. docs/arm.md has the steps.
# ROS wants every number in a list written alike, so write 0.0 rather than 0.
/**/cospal_agent:
  ros__parameters:
    world: ros2_control
    # board: /home/lab/arm_board.yaml
    table:  # low pieces, so that the gripper's knuckles pass over the stacks beside it
      pitch: 0.09
      piece_height: 0.024
      hole_depth: 0.009
      grip_depth: 0.009
    tracker:
      source: camera
    motion:
      # `induction-lab locate` writes board_pose. A good place is about [0.4, -0.315, 0.02, 0.0].
      speed: 0.1  # m/s
      single_step: true
      # boxes: ["camera stand = 0.75 -0.05 0.0 0.85 0.05 1.0"]
    arm:  # the URDF comes from robot_description, with your arm's calibration
      description_topic: /robot_description
      base_link: base_link
      tool_link: tool0
      tool_length: 0.1603  # with Robotiq's 11 mm coupling
      trajectory_topic: /scaled_joint_trajectory_controller/joint_trajectory  # see `ros2 control list_controllers`
      joint_states_topic: /joint_states
      program_topic: /io_and_status_controller/robot_program_running
    gripper:
      action: /robotiq_gripper_controller/gripper_cmd
      joints: [robotiq_85_left_knuckle_joint]
      open: 0.46  # a gap of 39 mm; fully open, the fingers would not pass between the pieces
      closed: 0.79
      effort: 30.0
      axis: x
      advance: 0.0135
      fingers: [0.086, 0.029, 0.045]
      palm: [0.139, 0.075]
