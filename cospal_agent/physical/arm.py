"""What an arm must offer."""

from cospal_agent.robot.arm import Arm, Check, Pose

__all__ = ["Arm", "Check", "Pose"]
