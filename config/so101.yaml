# The sorter's agent on an SO-101, seen by one camera. docs/arm.md has the steps.
# The names are those of the ros2_so_arm100 driver. ROS wants every number in a list written alike.
#
# Pointing down, this arm lifts its fingertips only 7 cm above its own foot. Stand it on a block 7 cm high.
/**/cospal_agent:
  ros__parameters:
    world: ros2_control
    # board: /home/lab/so101_board.yaml
    table:
      pitch: 0.064
      piece_height: 0.02
      hole_depth: 0.007
      grip_depth: 0.009
    tracker:
      source: camera
      tolerance: 0.005
    motion:
      # `induction-lab locate` writes board_pose. It must be close to [0.15, -0.096, -0.055, 0.0].
      speed: 0.05  # m/s
      clearance: 0.01
      single_step: true
      boxes: ["block = -0.04 -0.06 -0.07 0.07 0.06 -0.015"]
    arm:  # the URDF comes from robot_description
      description_topic: /robot_description
      base_link: base_link
      tool_link: gripper_frame_link
      tool_length: 0.0063
      trajectory_topic: /joint_trajectory_controller/joint_trajectory
      joint_states_topic: /joint_states
      tolerance: 0.003  # its servos have backlash, and sag under load
    gripper:
      action: /gripper_controller/gripper_cmd
      joints: [gripper_joint]
      open: 0.28  # a gap of 23 mm, where 0 is shut
      closed: 0.15  # 4 mm past the knob
      axis: x
      offset: -0.0085  # the 17 mm knob is held against the fixed jaw
      standoff: 0.003
