<?xml version="1.0"?>
<!-- The nominal kinematics of a UR5e, from Universal Robots' published DH parameters and limits.
     A real arm differs by a millimetre or more: give its calibrated URDF instead.
     The collision shapes enclose the meshes of Universal_Robots_ROS2_Description. -->
<robot name="ur5e">
  <link name="base_link"/>
  <link name="base">
    <collision><origin xyz="0 0 0.0495"/>
      <geometry><cylinder radius="0.0758" length="0.0995"/></geometry></collision>
  </link>
  <link name="shoulder_link">
    <collision><origin xyz="0 0 0.0038"/>
      <geometry><cylinder radius="0.0636" length="0.1358"/></geometry></collision>
    <collision><origin xyz="0 -0.0491 0.0014"/>
      <geometry><box size="0.1191 0.051 0.1263"/></geometry></collision>
  </link>
  <link name="upper_arm_link">
    <collision><origin xyz="0 0 0.1402"/>
      <geometry><cylinder radius="0.0616" length="0.1398"/></geometry></collision>
    <collision><origin xyz="-0.425 0 0.135"/>
      <geometry><cylinder radius="0.0636" length="0.1501"/></geometry></collision>
    <collision><origin xyz="-0.2093 0 0.1351"/>
      <geometry><box size="0.3862 0.1206 0.1499"/></geometry></collision>
  </link>
  <link name="forearm_link">
    <collision><origin xyz="0 0 0.0095"/>
      <geometry><cylinder radius="0.0655" length="0.102"/></geometry></collision>
    <collision><origin xyz="-0.3922 0 0.0055"/>
      <geometry><cylinder radius="0.0457" length="0.1103"/></geometry></collision>
    <collision><origin xyz="-0.2023 0.0001 0.0058"/>
      <geometry><box size="0.3349 0.1125 0.1098"/></geometry></collision>
  </link>
  <link name="wrist_1_link">
    <collision><origin xyz="0 0 -0.0175"/>
      <geometry><cylinder radius="0.0409" length="0.1126"/></geometry></collision>
    <collision><origin xyz="0 0.0014 -0.0147"/>
      <geometry><box size="0.0791 0.1103 0.104"/></geometry></collision>
  </link>
  <link name="wrist_2_link">
    <collision><origin xyz="0 0 -0.0035"/>
      <geometry><cylinder radius="0.0409" length="0.0856"/></geometry></collision>
    <collision><origin xyz="0 -0.0018 -0.0032"/>
      <geometry><box size="0.0791 0.1103 0.082"/></geometry></collision>
  </link>
  <link name="tool0">
    <collision><origin xyz="0.0001 -0.0027 -0.0228"/>
      <geometry><cylinder radius="0.0414" length="0.0462"/></geometry></collision>
  </link>
  <joint name="base_joint" type="fixed">
    <parent link="base_link"/><child link="base"/>
    <origin xyz="0 0 0" rpy="0 0 3.14159265359"/>
  </joint>
  <joint name="shoulder_pan_joint" type="revolute">
    <parent link="base"/><child link="shoulder_link"/>
    <origin xyz="0 0 0.1625" rpy="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-6.2832" upper="6.2832" velocity="3.1416" effort="150"/>
  </joint>
  <joint name="shoulder_lift_joint" type="revolute">
    <parent link="shoulder_link"/><child link="upper_arm_link"/>
    <origin xyz="0 0 0" rpy="1.570796326795 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-6.2832" upper="6.2832" velocity="3.1416" effort="150"/>
  </joint>
  <joint name="elbow_joint" type="revolute">
    <parent link="upper_arm_link"/><child link="forearm_link"/>
    <origin xyz="-0.425 0 0" rpy="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-3.1416" upper="3.1416" velocity="3.1416" effort="150"/>
  </joint>
  <joint name="wrist_1_joint" type="revolute">
    <parent link="forearm_link"/><child link="wrist_1_link"/>
    <origin xyz="-0.3922 0 0.1333" rpy="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-6.2832" upper="6.2832" velocity="3.1416" effort="28"/>
  </joint>
  <joint name="wrist_2_joint" type="revolute">
    <parent link="wrist_1_link"/><child link="wrist_2_link"/>
    <origin xyz="0 -0.0997 0" rpy="1.570796326795 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-6.2832" upper="6.2832" velocity="3.1416" effort="28"/>
  </joint>
  <joint name="wrist_3_joint" type="revolute">
    <parent link="wrist_2_link"/><child link="tool0"/>
    <origin xyz="0 0.0996 0" rpy="-1.570796326795 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-6.2832" upper="6.2832" velocity="3.1416" effort="28"/>
  </joint>
</robot>
