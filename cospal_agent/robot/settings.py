"""The parameters of a physical world. Lengths are in metres, and angles of poses in degrees."""

from pathlib import Path
from typing import Literal, Self, TypeVar

from pydantic import Field, model_validator

from cospal_agent.games.sorter.board import SYMMETRIES
from lab_common.errors import InputError
from lab_common.settings import Settings

T = TypeVar("T")

BUILT_IN_ARMS = {name: Path(__file__).parent / "data" / f"{name}.urdf" for name in ("ur3e", "ur5e")}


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


class JointArmSettings(Settings):
    """An arm under ros2_control, with one trajectory controller for its joints and one for its gripper."""

    urdf: str = Field(
        default="", description="Path of the arm's URDF, or ur3e or ur5e for nominal sizes. Required"
    )
    base_link: str = Field(
        default="base_link", description="The link whose frame is the arm's frame; z is up"
    )
    tool_link: str = Field(
        default="tool0", description="The link that holds the gripper, which points along its z"
    )
    tool_length: float | None = Field(
        default=None, ge=0, description="From tool_link to the fingertips, m. Required"
    )
    trajectory_topic: str = Field(
        default="joint_trajectory_controller/joint_trajectory", description="JointTrajectory for the arm"
    )
    joint_states_topic: str = Field(
        default="joint_states", description="JointState of the arm and the gripper"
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
    late_after: float = Field(default=2.0, gt=0, description="Halt when a move is this long overdue, s")
    stale_after: float = Field(
        default=0.25, gt=0, description="Halt when a joint has had no state for this long, s"
    )


class GripperSettings(Settings):
    trajectory_topic: str = Field(
        default="gripper_controller/joint_trajectory", description="JointTrajectory for the gripper"
    )
    joints: list[str] = Field(
        default=["left_finger_joint", "right_finger_joint"],
        min_length=1,
        description="The controller's joints",
    )
    open: float = Field(default=0.022, description="Position of each joint when open, in the joint's unit")
    closed: float = Field(default=0.002, description="Position commanded to grip: somewhat past contact")
    seconds: float = Field(default=0.5, gt=0, description="Time to open or close, s")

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
