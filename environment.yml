# Gazebo Ionic for `make gazebo`. The ROS wheels and this package are then installed into it with pip.
name: induction_lab_gazebo
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - gz-sim9
  - gz-transport14-python
  - gz-msgs11-python
  - mesalib  # renders without a graphics card
  - sqlite>=3.50  # with an older one the server can start without physics
