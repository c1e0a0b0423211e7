"""The Arm that a GRBL gantry makes. Its frame is GRBL's machine coordinates, in metres."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain

from cospal_agent.robot.arm import Check, Obstacle, PointPreview, Pose, Refused
from cospal_agent.robot.grbl.link import CANCEL, RESET, SILENCE, GrblLink
from cospal_agent.robot.grbl.replies import Triple, words
from cospal_agent.robot.grbl.settings import GrblSettings
from cospal_agent.world import HardwareFault, NeedsOperator
from lab_common.files import user_path
from lab_common.health import Health, Level

# GRBL's $ settings. The last four are those of x; y and z follow.
HOMING, HOMING_DIRECTIONS, HOMING_FEED, HOMING_SEEK, PULL_OFF, LASER_MODE = 22, 23, 24, 25, 27, 32
STEPS_PER_MM, MAX_RATE, ACCELERATION, TRAVEL = 100, 110, 120, 130
POSITIVE = [first + axis for first in (STEPS_PER_MM, MAX_RATE, ACCELERATION, TRAVEL) for axis in range(3)]
UNREPORTED = {HOMING_FEED: 50.0, HOMING_SEEK: 200.0, PULL_OFF: 1.0}  # by FluidNC, whose defaults these are
SWITCHES_ON = {("M", 3), ("M", 4), ("M", 7), ("M", 8)}

LATE = 1.5  # a move that takes this many times longer than it should is a fault


class Gantry:
    """A CheckedArm that Homes. `start` opens the port, and homes, since GRBL cannot sense a stall.

    A reset switches the gripper off, and so does homing on grblHAL. So moves are jogs, which can be cancelled
    without a reset, and homing waits until a piece in the gripper has been let go.
    """

    has_wrist = False

    def __init__(self, settings: GrblSettings) -> None:
        self._settings = settings
        self.before_homing: Callable[[Check], None] = lambda _: None
        self._link: GrblLink | None = None  # dropped at any fault
        self._limits = [(-math.inf, math.inf)] * 3  # known once it has homed
        self._held = self._gripping = self._homing_due = False
        self._fault = ""

    def start(self, check: Check) -> None:
        with suppress(HardwareFault):  # it may have been unplugged or switched off since; then begin anew
            self._lift_hold(check)
        self._fault, self._homing_due = "", True
        if not self._link:
            self._connect(check)
        self._home_if_due(check)

    def pose(self) -> Pose:
        x, y, z = _position(self._ready())
        return Pose(x / 1000, y / 1000, z / 1000)

    def preview(self) -> PointPreview:
        return PointPreview(self.pose(), self._check_reach)

    def avoid(self, obstacles: Sequence[Obstacle]) -> None:
        """Nothing but the gripper comes down among them."""

    def move(self, target: Pose, speed: float, check: Check) -> None:
        self._check_reach(target)
        goal, feed = _millimetres(target), max(1, int(speed * 60_000))
        with self._acting() as link:
            link.confirm(check)  # a jog that is sent during a hold would begin when that is lifted
            seconds = LATE * _travel_time(link, goal, feed) + SILENCE
            # Every mode is spelled out, since a start-up line may have set others. G53 ignores work offsets.
            link.command("$J=G21 G90 G53 X{:.3f} Y{:.3f} Z{:.3f} F{}".format(*goal, feed), check)
            step, was_idle = 1 / min(_by_axis(link, STEPS_PER_MM)), False
            for _ in chain([None], link.watch(check, seconds, "a move")):
                is_idle = link.state == "Idle"
                if is_idle and math.dist(_position(link), goal) <= step + 0.01:
                    return
                if is_idle and was_idle:  # once may be before the jog has begun
                    raise NeedsOperator(
                        f"the gantry stopped at {_text(_position(link))}, short of {_text(goal)}, "
                        "as after a press of its hold button; call start to go on"
                    )
                was_idle = is_idle
            raise link.fault(f"did not reach {_text(goal)} in time")

    def grip(self, closed: bool, check: Check) -> None:
        settings = self._settings
        with self._acting() as link:
            check()
            self._gripping = closed
            link.command(settings.close_command if closed else settings.open_command, check)
            # We wait here rather than with G4, whose ok could come after a halt and pass for another line's.
            list(link.watch(check, settings.grip_seconds, "a grip"))
        self._home_if_due(check)

    def holds(self) -> bool:
        return self._gripping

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
        self._disconnect()

    def _connect(self, check: Check) -> None:
        """A board that an earlier run has left idle with its gripper on is taken as it stands."""
        self._held = self._gripping = False
        try:
            self._link = link = GrblLink(self._settings.port, self._settings.baud)
            if link.wake(check):
                link.command("$G", check)
                closing = words(self._settings.close_command)
                self._gripping = closing <= link.modes and not closing.isdisjoint(SWITCHES_ON)
                if not self._gripping:
                    link.reset(check)
            link.command("$$", check)
            _check_settings(link)
        except BaseException as error:
            self._give_up(error)
            raise

    def _home_if_due(self, check: Check) -> None:
        if self._homing_due and not self._gripping:
            link = self._ready()
            self.before_homing(check)
            try:
                self._limits = _home(link, check)
            except BaseException as error:
                link.send_urgently(RESET)  # nothing else stops homing
                self._give_up(error)
                raise
            self._homing_due = False

    def _lift_hold(self, check: Check) -> None:
        """Undo the hold button or the door, and make sure that the gantry is still as it was left."""
        self._held = False
        if self._link:
            with self._acting() as link:
                check()
                if not link.brake(lift_hold=True):
                    raise link.fault("has lost its position")
                link.confirm(check)

    @contextmanager
    def _acting(self) -> Iterator[GrblLink]:
        """Whatever interrupts the block, the gantry stops."""
        link = self._ready()
        if self._held:
            raise link.fault("is held until start is called")
        try:
            yield link
        except HardwareFault as error:
            link.send_urgently(CANCEL)
            self._give_up(error)
            raise
        except BaseException as error:
            self._held = link.brake()
            if not self._held:
                self._give_up(error)
            raise

    def _give_up(self, error: BaseException) -> None:
        self._fault = str(error) if isinstance(error, HardwareFault) else ""
        self._disconnect()

    def _ready(self) -> GrblLink:
        if not self._link:
            raise HardwareFault(self._fault or "the gantry is not homed; call start")
        return self._link

    def _check_reach(self, target: Pose) -> None:
        """GRBL's own soft limits are off unless someone has switched them on."""
        link = self._ready()
        for axis, at, (low, high) in zip("XYZ", _millimetres(target), self._limits, strict=True):
            if not low <= at <= high:
                travel = f"its travel is {low:g} to {high:g} mm; check motion.board_pose"
                raise Refused(str(link.fault(f"cannot reach {axis}{at:g}: {travel}")))

    def _disconnect(self) -> None:
        link, self._link = self._link, None
        if link:
            link.close()


def _check_settings(link: GrblLink) -> None:
    if not link.settings.get(HOMING):
        raise link.fault("cannot home, so its position is unknown; fit limit switches and set $22=1")
    if link.settings.get(LASER_MODE) == 1:
        raise link.fault("is in laser mode, which opens the gripper between moves; set $32=0")
    if HOMING_DIRECTIONS not in link.settings:
        raise link.fault("does not say which way it homes ($23); FluidNC does from version 3.9.6")
    if _homes_low(link, axis=2):
        raise link.fault("would home Z downwards, into the board; put that switch at the top, and mend $23")
    for number in (HOMING_FEED, HOMING_SEEK, *POSITIVE):
        if (UNREPORTED | link.settings).get(number, 0) <= 0:
            raise link.fault(f"needs a value above 0 for ${number}")


def _home(link: GrblLink, check: Check) -> list[tuple[float, float]]:
    """Home, and return the range of each axis that keeps clear of its switch."""
    settings, travels = UNREPORTED | link.settings, _by_axis(link, TRAVEL)
    pull_off = settings[PULL_OFF]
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


def _homes_low(link: GrblLink, axis: int) -> bool:
    return bool(int(link.settings[HOMING_DIRECTIONS]) >> axis & 1)


def _travel_time(link: GrblLink, goal: Triple, feed: float) -> float:
    """An upper bound, in seconds."""
    speed = min(feed, *_by_axis(link, MAX_RATE)) / 60
    distance, acceleration = math.dist(_position(link), goal), min(_by_axis(link, ACCELERATION))
    return distance / speed + 2 * math.sqrt(distance / acceleration)


def _by_axis(link: GrblLink, first: int) -> list[float]:
    return [link.settings[first + axis] for axis in range(3)]


def _position(link: GrblLink) -> Triple:
    if not link.position:
        raise link.fault("reports no machine position; set $10=1")
    return link.position


def _millimetres(pose: Pose) -> Triple:
    return round(pose.x * 1000, 3), round(pose.y * 1000, 3), round(pose.z * 1000, 3)


def _text(position: Triple) -> str:
    return "X{:.3f} Y{:.3f} Z{:.3f}".format(*position)
