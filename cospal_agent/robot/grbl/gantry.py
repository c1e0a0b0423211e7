"""The Arm that a GRBL gantry makes. Its frame is GRBL's machine coordinates, in metres."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from cospal_agent.robot.arm import Check, Pose
from cospal_agent.robot.grbl.link import HOLD, RESET, Link
from cospal_agent.robot.grbl.replies import Triple
from cospal_agent.robot.grbl.settings import GrblSettings
from cospal_agent.world import HardwareFault, Interrupted, NeedsOperator
from lab_common.files import user_path
from lab_common.health import Health, Level

# GRBL's $ settings. The last four are those of x; y and z follow.
HOMING, HOMING_DIRECTIONS, HOMING_FEED, HOMING_SEEK, PULL_OFF, LASER_MODE = 22, 23, 24, 25, 27, 32
STEPS_PER_MM, MAX_RATE, ACCELERATION, TRAVEL = 100, 110, 120, 130
POSITIVE = (
    HOMING_FEED,
    HOMING_SEEK,
    *(first + axis for first in (STEPS_PER_MM, MAX_RATE, ACCELERATION, TRAVEL) for axis in range(3)),
)

LATE = 1.5  # a move that takes this many times longer than it should is a fault


class Gantry:
    """`start` opens the port, and homes: GRBL cannot sense a stall, and one may be why it had stopped.

    If a halt left a piece in the gripper, homing waits until that has been let go.
    """

    def __init__(self, settings: GrblSettings) -> None:
        self._settings = settings
        self._link: Link | None = None  # dropped at any fault
        self._limits: list[tuple[float, float]] = []
        self._held = self._gripping = self._homing_due = False
        self._fault = ""

    def start(self, check: Check) -> None:
        with suppress(HardwareFault):  # it may have been unplugged or switched off since; then begin anew
            try:
                self._release_hold(check)
            except NeedsOperator:  # a hold that came while it was idle shows only now
                self._release_hold(check)
        self._fault, self._homing_due = "", True
        if not self._link:
            self._connect(check)
        self._home_if_due(check)

    def pose(self) -> Pose:
        x, y, z = _position(self._ready())
        return Pose(x / 1000, y / 1000, z / 1000)

    def move(self, target: Pose, speed: float, check: Check) -> None:
        goal = (round(target.x * 1000, 3), round(target.y * 1000, 3), round(target.z * 1000, 3))
        self._check_reach(goal)
        feed = max(1, int(speed * 60_000))
        with self._acting() as link:
            seconds = _travel_time(link, goal, feed)
            # Every mode is spelled out, since a start-up line may have set others. G53 ignores work offsets.
            link.command("G21 G90 G94 G53 G1 X{:.3f} Y{:.3f} Z{:.3f} F{}".format(*goal, feed), check)
            link.command("G4 P0.01", check, LATE * seconds)  # its ok waits for the motion to end
            step = 1 / min(_by_axis(link, STEPS_PER_MM))
            if link.state != "Idle" or math.dist(_position(link), goal) > step + 0.01:
                raise link.fault(f"is at {_text(_position(link))}, not at {_text(goal)} ({link.state})")

    def grip(self, closed: bool, check: Check) -> None:
        settings = self._settings
        with self._acting() as link:
            check()
            self._gripping = closed
            link.command(settings.close_command if closed else settings.open_command, check)
            link.command(f"G4 P{settings.grip_seconds:.3f}", check, LATE * settings.grip_seconds)
        self._home_if_due(check)

    def health(self) -> Health:
        port, link = self._settings.port, self._link
        if self._fault:
            return Health("arm", Level.ERROR, f"{self._fault}; start will home it", {"port": port})
        if not user_path(port).exists():
            return Health("arm", Level.ERROR, f"{port} is missing; plug the gantry in", {"port": port})
        if not link or not link.position:
            return Health("arm", Level.OK, "not homed yet", {"port": port})
        values = {"port": port, "state": link.state, "position": _text(link.position)}
        return Health("arm", Level.OK, "held" if self._held else "ready", values)

    def close(self) -> None:
        with suppress(Interrupted):  # leave no half-made move for a later program to resume
            self._release_hold(lambda: None)
        self._disconnect()

    def _connect(self, check: Check) -> None:
        self._held = self._gripping = False
        with self._preparing():
            self._link = link = Link(self._settings.port, self._settings.baud)
            link.wake(check)
            link.command("$$", check)
            _check_settings(link)

    def _home_if_due(self, check: Check) -> None:
        if self._homing_due and not self._gripping:
            with self._preparing():
                self._limits = _home(self._ready(), check)
            self._homing_due = False

    def _release_hold(self, check: Check) -> None:
        """Forget the move that was interrupted, and make sure that the gantry is still as it was left."""
        if not self._link:
            return
        held, self._held = self._held, False
        with self._acting() as link:
            if held:
                link.reset(lambda: None)
                if self._gripping:  # the reset let go; a halt must not come between
                    link.command(self._settings.close_command, lambda: None)
            link.confirm(check)
            if link.state != "Idle":
                raise link.fault(f"is in the state {link.state}")

    @contextmanager
    def _preparing(self) -> Iterator[None]:
        """Whatever interrupts the block, the gantry is reset: homing ignores a hold."""
        try:
            yield
        except BaseException as error:
            if self._link:
                self._link.send_urgently(RESET)
            self._fault = str(error) if isinstance(error, HardwareFault) else ""
            self._disconnect()
            raise

    @contextmanager
    def _acting(self) -> Iterator[Link]:
        """Whatever interrupts the block, the gantry stops."""
        link = self._ready()
        if self._held:
            raise link.fault("is held until start is called")
        try:
            yield link
        except HardwareFault as error:
            link.send_urgently(HOLD)
            self._fault = str(error)
            self._disconnect()
            raise
        except BaseException:
            self._held = link.hold()
            if not self._held:
                self._disconnect()
            raise

    def _ready(self) -> Link:
        if not self._link:
            raise HardwareFault(self._fault or "the gantry is not homed; call start")
        return self._link

    def _check_reach(self, goal: Triple) -> None:
        """GRBL's own soft limits are off unless someone has switched them on."""
        link = self._ready()
        for axis, at, (low, high) in zip("XYZ", goal, self._limits, strict=True):
            if not low <= at <= high:
                travel = f"its travel is {low:g} to {high:g} mm; check motion.board_pose"
                raise link.fault(f"cannot reach {axis}{at:g}: {travel}")

    def _disconnect(self) -> None:
        link, self._link = self._link, None
        if link:
            link.close()


def _check_settings(link: Link) -> None:
    if not link.settings.get(HOMING):
        raise link.fault("cannot home, so its position is unknown; fit limit switches and set $22=1")
    if link.settings.get(LASER_MODE):
        raise link.fault("is in laser mode, which opens the gripper between moves; set $32=0")
    if _homes_low(link, axis=2):
        raise link.fault("would home Z downwards, into the board; put that switch at the top, and mend $23")
    for number in POSITIVE:
        if link.settings.get(number, 0) <= 0:
            raise link.fault(f"needs a value above 0 for ${number}")


def _home(link: Link, check: Check) -> list[tuple[float, float]]:
    """Home, and return the range of each axis that keeps clear of its switch."""
    settings, travels = link.settings, _by_axis(link, TRAVEL)
    pull_off = settings.get(PULL_OFF, 0)
    seek = min(settings[HOMING_SEEK], *_by_axis(link, MAX_RATE))
    # Z and then X with Y: each seeks for up to 1.5 times its travel, and creeps back for up to 5 pull-offs.
    minutes = 2 * (1.5 * max(travels) / seek + 5 * pull_off / settings[HOMING_FEED])
    link.command("$H", check, LATE * 60 * minutes + 10)
    limits = []
    for axis, (home, travel) in enumerate(zip(_position(link), travels, strict=True)):
        # Measured from where homing ended, which differs between builds (HOMING_FORCE_SET_ORIGIN).
        reach = travel - 2 * pull_off
        limits.append((home, home + reach) if _homes_low(link, axis) else (home - reach, home))
    return limits


def _homes_low(link: Link, axis: int) -> bool:
    return bool(int(link.settings.get(HOMING_DIRECTIONS, 0)) >> axis & 1)


def _travel_time(link: Link, goal: Triple, feed: float) -> float:
    """An upper bound, in seconds."""
    speed = min(feed, *_by_axis(link, MAX_RATE)) / 60
    distance, acceleration = math.dist(_position(link), goal), min(_by_axis(link, ACCELERATION))
    return distance / speed + 2 * math.sqrt(distance / acceleration)


def _by_axis(link: Link, first: int) -> list[float]:
    return [link.settings[first + axis] for axis in range(3)]


def _position(link: Link) -> Triple:
    if not link.position:
        raise link.fault("reports no machine position; set $10=1")
    return link.position


def _text(position: Triple) -> str:
    return "X{:.3f} Y{:.3f} Z{:.3f}".format(*position)
