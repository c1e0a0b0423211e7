<?xml version="1.0"?>
<!-- A Franka FR3 without its hand, with the names, dimensions and limits of franka_description.
     The collision shapes enclose that package's meshes. -->
<robot name="fr3">
  <link name="fr3_link0">
    <collision><origin xyz="-0.0414 -0.0003 0.07"/>
      <geometry><box size="0.2234 0.1886 0.1404"/></geometry></collision>
  </link>
  <link name="fr3_link1">
    <collision><origin xyz="0.0002 -0.0102 -0.1349"/>
      <geometry><cylinder radius="0.0659" length="0.1147"/></geometry></collision>
    <collision><origin xyz="0 -0.0647 -0.0122"/>
      <geometry><box size="0.1104 0.13 0.1354"/></geometry></collision>
  </link>
  <link name="fr3_link2">
    <collision><origin xyz="0.0005 -0.1362 0.01" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.0653" length="0.116"/></geometry></collision>
    <collision><origin xyz="0.0001 -0.0121 0.0644"/>
      <geometry><box size="0.1103 0.1369 0.1288"/></geometry></collision>
  </link>
  <link name="fr3_link3">
    <collision><origin xyz="0.005 0.0266 -0.0364"/>
      <geometry><box size="0.1223 0.1637 0.1736"/></geometry></collision>
    <collision><origin xyz="0.1009 0.0561 -0.005"/>
      <geometry><box size="0.0739 0.1117 0.1181"/></geometry></collision>
  </link>
  <link name="fr3_link4">
    <collision><origin xyz="-0.0809 0.0376 0.0248"/>
      <geometry><box size="0.1137 0.1735 0.1595"/></geometry></collision>
    <collision><origin xyz="0.0144 0.0122 0.0553"/>
      <geometry><box size="0.0816 0.1346 0.1104"/></geometry></collision>
  </link>
  <link name="fr3_link5">
    <collision><origin xyz="0.0004 0.0224 -0.2068"/>
      <geometry><box size="0.1106 0.1532 0.1048"/></geometry></collision>
    <collision><origin xyz="0.0003 0.0759 -0.1037"/>
      <geometry><box size="0.0688 0.0822 0.1059"/></geometry></collision>
    <collision><origin xyz="0 0.075 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.054" length="0.1152"/></geometry></collision>
    <collision><origin xyz="0 0.071 -0.045"/>
      <geometry><box size="0.075 0.1068 0.018"/></geometry></collision>
  </link>
  <link name="fr3_link6">
    <collision><origin xyz="-0.0028 0.011 0.0182"/>
      <geometry><box size="0.0918 0.1175 0.0752"/></geometry></collision>
    <collision><origin xyz="0.0868 0.0149 0.0038"/>
      <geometry><box size="0.0918 0.1328 0.0999"/></geometry></collision>
  </link>
  <link name="fr3_link7">
    <collision><origin xyz="0 0 0.0777"/>
      <geometry><cylinder radius="0.045" length="0.055"/></geometry></collision>
    <collision><origin xyz="0.0121 0.0121 0.077" rpy="0 0 0.7854"/>
      <geometry><box size="0.142 0.082 0.0366"/></geometry></collision>
  </link>
  <link name="fr3_link8"/>
  <link name="fr3_hand"/>
  <joint name="fr3_joint1" type="revolute">
    <parent link="fr3_link0"/><child link="fr3_link1"/>
    <origin xyz="0 0 0.333" rpy="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.7437" upper="2.7437" velocity="2.62" effort="87"/>
  </joint>
  <joint name="fr3_joint2" type="revolute">
    <parent link="fr3_link1"/><child link="fr3_link2"/>
    <origin xyz="0 0 0" rpy="-1.570796326795 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-1.7837" upper="1.7837" velocity="2.62" effort="87"/>
  </joint>
  <joint name="fr3_joint3" type="revolute">
    <parent link="fr3_link2"/><child link="fr3_link3"/>
    <origin xyz="0 -0.316 0" rpy="1.570796326795 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.9007" upper="2.9007" velocity="2.62" effort="87"/>
  </joint>
  <joint name="fr3_joint4" type="revolute">
    <parent link="fr3_link3"/><child link="fr3_link4"/>
    <origin xyz="0.0825 0 0" rpy="1.570796326795 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-3.0421" upper="-0.1518" velocity="2.62" effort="87"/>
  </joint>
  <joint name="fr3_joint5" type="revolute">
    <parent link="fr3_link4"/><child link="fr3_link5"/>
    <origin xyz="-0.0825 0.384 0" rpy="-1.570796326795 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.8065" upper="2.8065" velocity="5.26" effort="12"/>
  </joint>
  <joint name="fr3_joint6" type="revolute">
    <parent link="fr3_link5"/><child link="fr3_link6"/>
    <origin xyz="0 0 0" rpy="1.570796326795 0 0"/><axis xyz="0 0 1"/>
    <limit lower="0.5445" upper="4.5169" velocity="4.18" effort="12"/>
  </joint>
  <joint name="fr3_joint7" type="revolute">
    <parent link="fr3_link6"/><child link="fr3_link7"/>
    <origin xyz="0.088 0 0" rpy="1.570796326795 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-3.0159" upper="3.0159" velocity="5.26" effort="12"/>
  </joint>
  <joint name="fr3_joint8" type="fixed">
    <parent link="fr3_link7"/><child link="fr3_link8"/>
    <origin xyz="0 0 0.107" rpy="0 0 0"/>
  </joint>
  <joint name="fr3_hand_joint" type="fixed">
    <parent link="fr3_link8"/><child link="fr3_hand"/>
    <origin xyz="0 0 0" rpy="0 0 -0.785398163397"/>
  </joint>
</robot>
