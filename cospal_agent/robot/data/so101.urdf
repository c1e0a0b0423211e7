<?xml version="1.0"?>
<!-- An SO-101, with the names, dimensions and limits of TheRobotStudio's so101_new_calib.urdf.
     The collision shapes enclose its meshes. A driver may put the zeros of the joints elsewhere. -->
<robot name="so101">
  <link name="base_link">
    <collision><origin xyz="0.0211 0 0.0086"/>
      <geometry><box size="0.0874 0.1113 0.0224"/></geometry></collision>
    <collision><origin xyz="0.011 -0.0002 0.0436"/>
      <geometry><box size="0.0844 0.0514 0.0524"/></geometry></collision>
  </link>
  <link name="shoulder_link">
    <collision><origin xyz="-0.0305 0.0012 -0.0091"/>
      <geometry><box size="0.0406 0.0555 0.111"/></geometry></collision>
    <collision><origin xyz="-0.0001 0 0.0181"/>
      <geometry><box size="0.0249 0.0244 0.0566"/></geometry></collision>
  </link>
  <link name="upper_arm_link">
    <collision><origin xyz="-0.1119 -0.0131 0.0182"/>
      <geometry><box size="0.0369 0.0506 0.0504"/></geometry></collision>
    <collision><origin xyz="-0.0418 -0.0002 0.0202"/>
      <geometry><box size="0.108 0.0249 0.0677"/></geometry></collision>
  </link>
  <link name="lower_arm_link">
    <collision><origin xyz="-0.1152 0.0034 0.02"/>
      <geometry><box size="0.0601 0.0373 0.0568"/></geometry></collision>
    <collision><origin xyz="-0.0376 0 0.0202"/>
      <geometry><box size="0.0996 0.0244 0.0648"/></geometry></collision>
  </link>
  <link name="wrist_link">
    <collision><origin xyz="-0.0022 -0.0426 0.0222"/>
      <geometry><box size="0.0361 0.0468 0.0627"/></geometry></collision>
    <collision><origin xyz="0 -0.0047 0.022"/>
      <geometry><box size="0.0244 0.0338 0.0623"/></geometry></collision>
  </link>
  <link name="gripper_link">
    <collision><origin xyz="-0.0145 -0.0002 -0.093"/>
      <geometry><box size="0.0136 0.0151 0.0233"/></geometry></collision>
    <collision><origin xyz="-0.0204 -0.0002 -0.0714"/>
      <geometry><box size="0.018 0.0187 0.0242"/></geometry></collision>
    <collision><origin xyz="-0.0237 -0.0002 -0.0538"/>
      <geometry><box size="0.0211 0.0232 0.0153"/></geometry></collision>
    <collision><origin xyz="-0.0242 -0.0001 -0.0429"/>
      <geometry><box size="0.0223 0.0313 0.0111"/></geometry></collision>
    <collision><origin xyz="-0.0024 -0.002 -0.021"/>
      <geometry><box size="0.066 0.0524 0.0375"/></geometry></collision>
    <collision><origin xyz="-0.0031 -0.005 -0.0017"/>
      <geometry><box size="0.0306 0.0345 0.0058"/></geometry></collision>
  </link>
  <link name="gripper_frame_link"/>
  <link name="moving_jaw_so101_v1_link">
    <collision><origin xyz="-0.0069 -0.0758 0.0189"/>
      <geometry><box size="0.0112 0.0129 0.0128"/></geometry></collision>
    <collision><origin xyz="-0.0032 -0.0648 0.0189"/>
      <geometry><box size="0.0146 0.0139 0.0153"/></geometry></collision>
    <collision><origin xyz="-0.0012 -0.0494 0.0189"/>
      <geometry><box size="0.0146 0.0215 0.018"/></geometry></collision>
    <collision><origin xyz="-0.0004 -0.0321 0.0189"/>
      <geometry><box size="0.0163 0.0176 0.0237"/></geometry></collision>
    <collision><origin xyz="0 -0.0077 0.0189"/>
      <geometry><box size="0.0204 0.0359 0.0484"/></geometry></collision>
  </link>
  <joint name="shoulder_pan" type="revolute">
    <parent link="base_link"/><child link="shoulder_link"/>
    <origin xyz="0.0388353 0 0.0624" rpy="3.14159 0 -3.14159"/><axis xyz="0 0 1"/>
    <limit lower="-1.91986" upper="1.91986" velocity="10" effort="10"/>
  </joint>
  <joint name="shoulder_lift" type="revolute">
    <parent link="shoulder_link"/><child link="upper_arm_link"/>
    <origin xyz="-0.0303992 -0.0182778 -0.0542" rpy="-1.5708 -1.5708 0"/><axis xyz="0 0 1"/>
    <limit lower="-1.74533" upper="1.74533" velocity="10" effort="10"/>
  </joint>
  <joint name="elbow_flex" type="revolute">
    <parent link="upper_arm_link"/><child link="lower_arm_link"/>
    <origin xyz="-0.11257 -0.028 0" rpy="0 0 1.5708"/><axis xyz="0 0 1"/>
    <limit lower="-1.69" upper="1.69" velocity="10" effort="10"/>
  </joint>
  <joint name="wrist_flex" type="revolute">
    <parent link="lower_arm_link"/><child link="wrist_link"/>
    <origin xyz="-0.1349 0.0052 0" rpy="0 0 -1.5708"/><axis xyz="0 0 1"/>
    <limit lower="-1.65806" upper="1.65806" velocity="10" effort="10"/>
  </joint>
  <joint name="wrist_roll" type="revolute">
    <parent link="wrist_link"/><child link="gripper_link"/>
    <origin xyz="0 -0.0611 0.0181" rpy="1.5708 0.0486795 3.14159"/><axis xyz="0 0 1"/>
    <limit lower="-2.74385" upper="2.84121" velocity="10" effort="10"/>
  </joint>
  <joint name="gripper" type="revolute">
    <parent link="gripper_link"/><child link="moving_jaw_so101_v1_link"/>
    <origin xyz="0.0202 0.0188 -0.0234" rpy="1.5708 -1e-07 0"/><axis xyz="0 0 1"/>
    <limit lower="-0.174533" upper="1.74533" velocity="10" effort="10"/>
  </joint>
  <joint name="gripper_frame_joint" type="fixed">
    <parent link="gripper_link"/><child link="gripper_frame_link"/>
    <origin xyz="-0.0079 -0.0002181 -0.0981274" rpy="0 3.14159 0"/>
  </joint>
</robot>
