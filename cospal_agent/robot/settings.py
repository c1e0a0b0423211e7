"""The parameters of a physical world. Lengths are in metres, and angles of poses in degrees."""

from collections.abc import Iterator
from typing import Literal, Self, TypeVar

from pydantic import Field, PositiveFloat, model_validator

from cospal_agent.games.sorter.board import SYMMETRIES
from lab_common.errors import InputError
from lab_common.settings import Settings

T = TypeVar("T")

MAX_BOX = 20  # metres from the base; a larger number is in millimetres by mistake


def required(value: T | None, name: str) -> T:
    """A measurement of the lab's own table, for which no default would be safe."""
    if value is None or value == "":
        raise InputError(f"parameter {name} is required with an arm; see docs/arm.md")
    return value


class TableSettings(Settings):
    """The sizes of the board and its pieces. The defaults are those of the sorter in Gazebo."""

    pitch: float = Field(default=0.09, gt=0, le=1, description="Distance between the centres of cells, m")
    piece_height: float = Field(
        default=0.036, gt=0, le=1, description="Height of a piece, and so of a layer, m"
    )
    hole_depth: float = Field(default=0.014, gt=0, description="How far a piece sinks into its hole, m")
    grip_depth: float = Field(
        default=0.012, ge=0, description="How far below a piece's top the fingertips go, m"
    )
    symmetries: list[str] = Field(
        default=[f"{kind}={count}" for kind, count in SYMMETRIES.items()],
        description="kind=N: that kind looks the same N times in a full turn; 0 if round, 1 if not listed",
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.piece_height - self.hole_depth - self.grip_depth < 0.003:
            raise ValueError(
                "the fingers would touch the board beside a piece in a hole: "
                "piece_height must exceed hole_depth + grip_depth by 0.003 m"
            )
        for entry in self.symmetries:
            if not entry.partition("=")[2].strip().isdecimal():
                raise ValueError(f"write symmetries as kind=N, not {entry!r}")
        return self

    def symmetry(self, kind: str) -> int:
        pairs = (entry.split("=") for entry in self.symmetries)
        return next((int(count) for name, count in pairs if name.strip().lower() == kind), 1)


class TrackerSettings(Settings):
    source: Literal["poses", "camera"] = Field(
        default="poses", description="A pose topic for each piece, or the board_camera node"
    )
    topic: str = Field(
        default="pieces/{piece}/pose", description="PoseStamped of the centre of each piece's top"
    )
    board_pose: tuple[float, float, float, float, float, float] | None = Field(
        default=None,
        description="The centre of cell (0, 0) on the board's surface, in the tracker's frame: "
        "x, y, z in m, then roll, pitch, yaw in degrees. Required with poses",
    )
    tolerance: float = Field(
        default=0.006, gt=0, description="How far from its cell's centre a piece may be, m"
    )
    angle_tolerance: float = Field(
        default=5.0,
        gt=0,
        le=18,
        description="How far a piece may lean, or be turned from an orientation, degrees",
    )
    settle: float = Field(
        default=0.2, gt=0, le=60, description="How long the pieces must rest before a verdict, s"
    )
    stale_after: float = Field(
        default=0.5, gt=0, description="Halt when the source has been silent for this long, s"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if "{piece}" not in self.topic:
            raise ValueError("topic must hold {piece}, which stands for each piece's name")
        return self


class MotionSettings(Settings):
    board_pose: tuple[float, float, float, float] | None = Field(
        default=None,
        description="The centre of cell (0, 0) on the board's surface, in the arm's frame: "
        "x, y, z in m, then yaw in degrees. Required",
    )
    speed: float = Field(default=0.1, gt=0, le=2, description="Top speed of the gripper, m/s")
    carry_speed: float | None = Field(default=None, gt=0, description="A lower top speed with a piece, m/s")
    clearance: float = Field(
        default=0.02, ge=0.005, description="Gap kept above whatever the gripper passes, m"
    )
    drop: float = Field(default=0.003, gt=0, le=0.02, description="Gap under a piece when it is let go, m")
    margin: float = Field(
        default=0.2, gt=0, description="The workspace reaches this far past the outer cells, m"
    )
    reshuffle: Literal["arm", "operator"] = Field(default="arm", description="Who rearranges the board")
    reshuffle_moves: int = Field(default=3, ge=1, description="Pieces that the arm moves in one reshuffle")
    reset_service: str = Field(default="", description="A simulator's Trigger that puts lost pieces back")
    boxes: list[str] = Field(
        default=[],
        max_length=100,
        description="What to keep clear of: name = x y z x y z, two opposite corners in the arm's frame",
    )
    single_step: bool = Field(default=False, description="Show each move, and wait for step")

    @model_validator(mode="after")
    def _check(self) -> Self:
        list(self.box_corners())
        return self

    def box_corners(self) -> Iterator[tuple[str, list[float], list[float]]]:
        for entry in self.boxes:
            name, _, corners = entry.rpartition("=")
            try:
                numbers = [float(word) for word in corners.replace(",", " ").split()]
            except ValueError:
                numbers = []
            if not name.strip() or len(numbers) != 6 or not all(abs(n) < MAX_BOX for n in numbers):
                raise ValueError(f"write a box as name = x y z x y z, in metres, not {entry!r}")
            yield name.strip(), numbers[:3], numbers[3:]


class JointArmSettings(Settings):
    """An arm whose joints are under one trajectory controller."""

    urdf: str = Field(
        default="",
        description="Path of a URDF, or fr3, so101, ur3e or ur5e for nominal sizes; else the topic's",
    )
    description_topic: str = Field(default="robot_description", description="The URDF, if urdf is not given")
    base_link: str = Field(
        default="base_link", description="The link whose frame is the arm's frame; z is up"
    )
    tool_link: str = Field(
        default="tool0", description="The link that holds the gripper, which points along its z"
    )
    tool_length: float | None = Field(
        default=None, ge=0, description="From tool_link to the open fingertips, m. Required"
    )
    link_radius: float = Field(
        default=0.05, gt=0, le=1, description="Of links for which the URDF has no collision shape, m"
    )
    trajectory_topic: str = Field(
        default="joint_trajectory_controller/joint_trajectory",
        description="The controller's topic; the action beside it is used if it can be",
    )
    joint_states_topic: str = Field(
        default="joint_states", description="JointState of the arm and the gripper"
    )
    program_topic: str = Field(
        default="", description="Bool that says whether a pendant's program is running"
    )
    acceleration: float = Field(
        default=0.5, gt=0, le=20, description="Top acceleration of the gripper, m/s^2"
    )
    joint_speed: float = Field(
        default=0.25, gt=0, le=1, description="The share of the URDF's speed limits to use"
    )
    tolerance: float = Field(default=0.0005, gt=0, le=0.003, description="Arrival: distance from the goal, m")
    path_tolerance: float = Field(
        default=0.01, gt=0, description="Halt when this far off the commanded line, m"
    )
    late_after: float = Field(default=2.0, gt=0, description="Halt when a move has stalled for this long, s")
    stale_after: float = Field(
        default=0.25, gt=0, description="Halt when a joint has had no state for this long, s"
    )


class GripperSettings(Settings):
    """The defaults are those of the gripper in Gazebo."""

    action: str = Field(default="", description="A GripperCommand or ParallelGripperCommand action")
    trajectory_topic: str = Field(
        default="gripper_controller/joint_trajectory",
        description="Without action, a trajectory controller's topic",
    )
    joint_states_topic: str = Field(
        default="", description="JointState of the gripper, if not the arm's topic"
    )
    joints: list[str] = Field(
        default=["left_finger_joint", "right_finger_joint"],
        min_length=1,
        description="The controller's joints",
    )
    open: float = Field(default=0.022, description="Position of each joint when open, in the joint's unit")
    closed: float = Field(
        default=0.002, description="Position commanded to grip: past contact by a fifth of the stroke or more"
    )
    seconds: float = Field(default=0.5, gt=0, description="Time to open or close, s")
    effort: float = Field(default=20.0, gt=0, description="The most force that action may use, N")
    axis: Literal["x", "y"] = Field(
        default="y", description="The axis of arm.tool_link along which it closes"
    )
    advance: float = Field(
        default=0.0, ge=0, le=0.1, description="How far the fingertips move forwards as they close, m"
    )
    offset: float = Field(
        default=0.0, ge=-0.1, le=0.1, description="Where a held piece's centre is along axis, m"
    )
    standoff: float = Field(
        default=0.0, ge=-0.01, le=0.01, description="How far a fixed jaw backs off along axis while open, m"
    )
    fingers: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = Field(
        default=(0.056, 0.016, 0.05),
        description="Unless the URDF has them: the open fingers' width, thickness and length, m",
    )
    palm: tuple[PositiveFloat, PositiveFloat] = Field(
        default=(0.06, 0.03), description="Likewise, the width and thickness of the rest, m"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.open == self.closed:
            raise ValueError("open and closed must differ")
        return self


class PhysicalSettings(Settings):
    """The groups that the agent's parameters inherit."""

    table: TableSettings = TableSettings()
    tracker: TrackerSettings = TrackerSettings()
    motion: MotionSettings = MotionSettings()
    arm: JointArmSettings = JointArmSettings()
    gripper: GripperSettings = GripperSettings()
