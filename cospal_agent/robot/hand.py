"""The gripper of any arm, in the board's frame. Every move passes through here, and is checked on the way."""

import math
from copy import copy
from functools import partial

from cospal_agent.robot.arm import Arm, Check, CheckedArm, Homes, PointPreview, Pose, Preview
from cospal_agent.robot.perception import Pieces
from cospal_agent.robot.settings import MotionSettings
from cospal_agent.robot.stepping import NextMove, SingleStep
from cospal_agent.robot.surroundings import Surroundings
from cospal_agent.world import NeedsOperator

JOGGED = 0.003  # metres; an arm that is further than this from where a move was shown has been jogged


class Hand:
    """An imagined hand refuses what the real one would, and moves nothing."""

    def __init__(
        self, arm: Arm, surroundings: Surroundings, motion: MotionSettings, single_step: SingleStep
    ) -> None:
        self.surroundings = surroundings
        self._arm, self._motion, self._single_step = arm, motion, single_step
        self._checked = arm if isinstance(arm, CheckedArm) else None
        self._imagined: Preview | None = None
        self._is_closed = False
        if isinstance(arm, Homes):
            arm.before_homing = partial(single_step.wait, NextMove("home: go up, then to the switches"))

    @property
    def is_real(self) -> bool:
        return self._imagined is None

    @property
    def has_wrist(self) -> bool:
        return self._checked is not None and self._checked.has_wrist

    def imagined(self) -> "Hand":
        """A hand that starts where this one is."""
        hand = copy(self)
        hand._imagined = self._imagined or (
            self._checked.preview() if self._checked else PointPreview(self._arm.pose())
        )
        return hand

    def pose(self) -> Pose:
        return self.surroundings.from_arm(self._imagined.pose if self._imagined else self._arm.pose())

    def holds(self) -> bool:
        return self._checked.holds() if self._checked and self.is_real else self._is_closed

    def go(self, end: Pose, pieces: Pieces, check: Check) -> None:
        """Move in a straight line among `pieces`."""
        surroundings, start = self.surroundings, self.pose()
        surroundings.check_workspace(end)
        surroundings.check_boxes(start, end)
        target, obstacles = surroundings.to_arm(end), surroundings.obstacles(pieces, start, end)
        if self._imagined:
            check()
            self._imagined = self._imagined.after(target, obstacles)
            return
        if self._single_step.is_on:
            self.imagined().go(end, pieces, check)  # a move that would be refused is not offered
            shown = end if self.has_wrist else end._replace(yaw=start.yaw)
            self._offer(surroundings.describe(start, shown), start, shown, check)
        if self._checked:
            self._checked.avoid(obstacles)
        slower = self._motion.carry_speed if self._is_closed else None
        self._arm.move(target, min(self._motion.speed, slower or math.inf), check)

    def grip(self, closed: bool, check: Check) -> None:
        if self.is_real:
            if self._single_step.is_on:
                here = self.pose()
                self._offer(f"{'close' if closed else 'open'} the fingers", here, here, check)
            self._arm.grip(closed, check)
        self._is_closed = closed

    def _offer(self, text: str, start: Pose, end: Pose, check: Check) -> None:
        self._single_step.wait(NextMove(text, (start, end)), check)
        if math.dist(self.pose()[:3], start[:3]) > JOGGED:
            raise NeedsOperator("the arm was moved while its next move was shown: call start")
