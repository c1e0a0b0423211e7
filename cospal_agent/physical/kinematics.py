"""The kinematics of an arm from its URDF."""

from cospal_agent.robot.kinematics import Kinematics

__all__ = ["Kinematics"]
