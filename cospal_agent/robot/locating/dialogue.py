"""What `induction-lab locate` asks of the operator. The arm moves only at a key."""

import time
from collections.abc import Callable

from cospal_agent.games.sorter.board import Board
from cospal_agent.robot.arm import POLL, Arm, CheckedArm, Refused
from cospal_agent.robot.locating.fitting import BoardPose, from_touches, landmarks, refine
from cospal_agent.robot.perception import LostPiece, Perception, Unseen
from cospal_agent.robot.settings import PhysicalSettings
from lab_common.errors import InputError
from lab_common.health import Level

CONNECT_PATIENCE = 30.0  # seconds
JOG_SPEED = 0.05  # m/s
STEPS = {"1": 0.0005, "2": 0.002, "3": 0.01, "4": 0.05}  # m
LONGEST_DOWN = 0.01  # m; one wrong key must not drive the gripper into the board
WAYS = {"w": (1, 0, 0), "s": (-1, 0, 0), "a": (0, 1, 0), "d": (0, -1, 0), "r": (0, 0, 1), "f": (0, 0, -1)}
KEYS = (
    "Move the arm in its own way, or with these keys: w s along x, a d along y, r f up and down; "
    "1 2 3 4 for steps of 0.5, 2, 10 and 50 mm. Ctrl-C stops it."
)


def _unchecked() -> None:
    """Ctrl-C is what stops the arm here."""


class Dialogue:
    """`key` waits for one key, and `say` shows a line."""

    def __init__(
        self, arm: Arm, perception: Perception, key: Callable[[], str], say: Callable[[str], None]
    ) -> None:
        self._arm, self._perception, self._key, self._say = arm, perception, key, say
        self._step = STEPS["2"]

    def locate(self, board: Board, settings: PhysicalSettings) -> BoardPose:
        self._connect()
        self._ask("Take any piece out of the gripper. The fingers will close, and a gantry will home.")
        self._arm.start(_unchecked)
        self._arm.grip(True, _unchecked)
        self._say(KEYS)
        while True:
            self._ask(
                "Stand all pieces on the board, unstacked, with three on bare cells far apart. "
                "Move the arm out of the camera's view.",
                may_jog=True,
            )
            try:
                self._perception.resume()
                pieces = self._perception.at_rest(_unchecked)
                marks = landmarks(self._perception.snap(pieces))
                break
            except (Unseen, LostPiece) as trouble:
                self._say(f"Not yet: {trouble}.")
        touches = {}
        for piece in marks:
            self._ask(f"Rest the fingertips on the middle of the tag of {piece}.", may_jog=True)
            touches[piece.name] = self._arm.pose()
        rough = from_touches(touches, pieces)
        if not (isinstance(self._arm, CheckedArm) and self._arm.has_wrist):
            return rough
        self._ask("Stand clear. The arm will lift each of those pieces twice, to find the board exactly.")
        self._arm.start(_unchecked)
        pose, misfit = refine(rough, board, self._arm, self._perception, settings, _unchecked)
        self._say(f"The arm and the camera agree to {misfit * 1000:.1f} mm.")
        return pose

    def _connect(self) -> None:
        deadline = time.monotonic() + CONNECT_PATIENCE
        parts = [self._perception.health, *([self._arm.health] if isinstance(self._arm, CheckedArm) else [])]
        while faults := [health.message for part in parts if (health := part()).level == Level.ERROR]:
            if time.monotonic() > deadline:
                raise InputError("; ".join(faults))
            time.sleep(10 * POLL)

    def _ask(self, request: str, may_jog: bool = False) -> None:
        self._say(f"{request} Then press Enter." if may_jog else f"{request} Press Enter when ready.")
        while (key := self._key().lower()) not in ("\r", "\n"):
            self._step = STEPS.get(key, self._step)
            if may_jog and key in WAYS:
                self._jog(*WAYS[key])

    def _jog(self, x: int, y: int, z: int) -> None:
        here, step = self._arm.pose(), min(self._step, LONGEST_DOWN) if z < 0 else self._step
        target = here._replace(x=here.x + x * step, y=here.y + y * step, z=here.z + z * step)
        try:
            self._arm.move(target, JOG_SPEED, _unchecked)
        except Refused as refusal:
            self._say(f"Not moved: {refusal}.")
