"""Straight moves in joint space."""

from cospal_agent.robot.trajectory import Limits, straight_line

__all__ = ["Limits", "straight_line"]
