<?xml version="1.0"?>
<!-- The nominal kinematics of a UR3e, from Universal Robots' published DH parameters and limits.
     A real arm differs by a millimetre or more: give its calibrated URDF instead.
     The collision shapes enclose the meshes of Universal_Robots_ROS2_Description. -->
<robot name="ur3e">
  <link name="base_link"/>
  <link name="base">
    <collision><origin xyz="0 -0.0001 0.0475"/>
      <geometry><cylinder radius="0.0644" length="0.0954"/></geometry></collision>
  </link>
  <link name="shoulder_link">
    <collision><origin xyz="0 0 0.0005"/>
      <geometry><cylinder radius="0.0505" length="0.1155"/></geometry></collision>
    <collision><origin xyz="0 -0.0417 -0.0002"/>
      <geometry><box size="0.0931 0.0429 0.1054"/></geometry></collision>
  </link>
  <link name="upper_arm_link">
    <collision><origin xyz="0 0 0.1205"/>
      <geometry><cylinder radius="0.0505" length="0.1155"/></geometry></collision>
    <collision><origin xyz="-0.2435 0 0.1209"/>
      <geometry><cylinder radius="0.0414" length="0.1121"/></geometry></collision>
    <collision><origin xyz="-0.1258 0 0.1205"/>
      <geometry><box size="0.2097 0.0929 0.1153"/></geometry></collision>
  </link>
  <link name="forearm_link">
    <collision><origin xyz="0 0 0.0328"/>
      <geometry><cylinder radius="0.0411" length="0.0747"/></geometry></collision>
    <collision><origin xyz="-0.2132 0 0.0289"/>
      <geometry><cylinder radius="0.0342" length="0.0973"/></geometry></collision>
    <collision><origin xyz="-0.1104 0 0.0295"/>
      <geometry><box size="0.1834 0.0744 0.0958"/></geometry></collision>
  </link>
  <link name="wrist_1_link">
    <collision><origin xyz="0 0 -0.0106"/>
      <geometry><cylinder radius="0.0337" length="0.0864"/></geometry></collision>
    <collision><origin xyz="0 -0.0015 -0.0094"/>
      <geometry><box size="0.0649 0.0973 0.0824"/></geometry></collision>
  </link>
  <link name="wrist_2_link">
    <collision><origin xyz="0 0 -0.0018"/>
      <geometry><cylinder radius="0.0337" length="0.0677"/></geometry></collision>
    <collision><origin xyz="0 0.0019 -0.0018"/>
      <geometry><box size="0.0648 0.0974 0.0666"/></geometry></collision>
  </link>
  <link name="tool0">
    <collision><origin xyz="-0.0001 -0.003 -0.0208"/>
      <geometry><cylinder radius="0.035" length="0.0421"/></geometry></collision>
  </link>
  <joint name="base_joint" type="fixed">
    <parent link="base_link"/><child link="base"/>
    <origin xyz="0 0 0" rpy="0 0 3.14159265359"/>
  </joint>
  <joint name="shoulder_pan_joint" type="revolute">
    <parent link="base"/><child link="shoulder_link"/>
    <origin xyz="0 0 0.15185" rpy="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-6.2832" upper="6.2832" velocity="3.1416" effort="54"/>
  </joint>
  <joint name="shoulder_lift_joint" type="revolute">
    <parent link="shoulder_link"/><child link="upper_arm_link"/>
    <origin xyz="0 0 0" rpy="1.570796326795 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-6.2832" upper="6.2832" velocity="3.1416" effort="54"/>
  </joint>
  <joint name="elbow_joint" type="revolute">
    <parent link="upper_arm_link"/><child link="forearm_link"/>
    <origin xyz="-0.24355 0 0" rpy="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-3.1416" upper="3.1416" velocity="3.1416" effort="28"/>
  </joint>
  <joint name="wrist_1_joint" type="revolute">
    <parent link="forearm_link"/><child link="wrist_1_link"/>
    <origin xyz="-0.2132 0 0.13105" rpy="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-6.2832" upper="6.2832" velocity="6.2832" effort="9"/>
  </joint>
  <joint name="wrist_2_joint" type="revolute">
    <parent link="wrist_1_link"/><child link="wrist_2_link"/>
    <origin xyz="0 -0.08535 0" rpy="1.570796326795 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-6.2832" upper="6.2832" velocity="6.2832" effort="9"/>
  </joint>
  <joint name="wrist_3_joint" type="continuous">
    <parent link="wrist_2_link"/><child link="tool0"/>
    <origin xyz="0 0.0921 0" rpy="-1.570796326795 0 0"/><axis xyz="0 0 1"/>
    <limit velocity="6.2832" effort="9"/>
  </joint>
</robot>
