"""The token layout: a floor cut into sections, and one token for where all the robots are."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lab_common.errors import InputError
from lab_common.files import user_path

GAP = -1  # the token while any robot's place is unknown

MAX_SECTIONS = 676  # two letters
MAX_ROBOTS = 8
MAX_TOKENS = 2**31 - 1  # std_msgs/Int32
MAX_ZONES = 32
MAX_CORNERS = 1000  # of one zone
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}  # in each unit of length
OVERHANG = 0.1  # of the room's size: how far outside it noise may put a robot

Up = Literal["z", "y"]


@dataclass(frozen=True)
class Room:
    """A floor in the positions' frame. Sections are numbered in reading order, from the far left."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}

    width: float = 4.0  # along x
    depth: float = 3.0  # along y
    columns: int = 2
    rows: int = 2
    robots: tuple[str, ...] = ("robot1", "robot2")
    margin: float = 0.05  # how far past a boundary before a robot counts as having crossed it
    origin: tuple[float, float] = (0.0, 0.0)  # the near left corner, in the positions' frame
    unit: str = "m"  # of all lengths here and of the positions; empty if a recording does not say
    zones: Mapping[str, tuple[tuple[float, float], ...]] = field(default_factory=dict, hash=False)  # polygons
    up: Up = "z"  # the trackers' vertical axis; with y up, the floor's y is their -z

    def __post_init__(self) -> None:
        object.__setattr__(self, "robots", tuple(self.robots))
        object.__setattr__(self, "origin", _point(self.origin, "origin"))
        object.__setattr__(self, "zones", _zones(self.zones))
        if self.unit not in ("", *METRES):
            raise InputError(f"unit must be {', '.join(METRES)}, or empty for any other")
        if self.up not in ("z", "y"):
            raise InputError("up must be z or y")
        if not (0 < self.width < math.inf and 0 < self.depth < math.inf):
            raise InputError("width and depth must be above 0")
        if min(self.columns, self.rows) < 1 or not 2 <= self.section_count <= MAX_SECTIONS:
            raise InputError(f"columns and rows must make 2 to {MAX_SECTIONS} sections")
        if not 1 <= len(set(self.robots)) == len(self.robots) <= MAX_ROBOTS:
            raise InputError(f"robots must be 1 to {MAX_ROBOTS} different names")
        for robot in self.robots:
            if not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", robot):
                raise InputError(f"robot name {robot!r} must suit a topic: a letter, then letters, digits, _")
        if self.token_count > MAX_TOKENS:
            raise InputError(f"{self} has more than the limit of {MAX_TOKENS:,} tokens")
        if not 0 <= self.margin < min(self.width / self.columns, self.depth / self.rows) / 2:
            raise InputError("margin must be at least 0, and under half of a section's side")

    def __str__(self) -> str:
        size = f"{self.width:g} x {self.depth:g} {self.unit}".rstrip()
        corner = " from {:.12g}, {:.12g}".format(*self.origin) if any(self.origin) else ""
        return f"a {size} room{corner} of {self.columns} x {self.rows} sections with {', '.join(self.robots)}"

    @classmethod
    def load(cls, path: Path | str | None) -> "Room":
        """The room in a YAML file; the default room for no path."""
        if not path:
            return cls()
        from lab_common.settings import load_yaml

        return load_yaml(user_path(path), cls)

    @property
    def section_count(self) -> int:
        return self.columns * self.rows

    @property
    def token_count(self) -> int:
        return int(self.section_count ** len(self.robots))

    def same_tokens(self, other: "Room") -> bool:
        """Whether a token means the same in both rooms. A robot may be renamed, but not reordered."""
        grid = ("width", "depth", "columns", "rows", "origin")
        return (
            all(getattr(self, name) == getattr(other, name) for name in grid)
            and (self.unit == other.unit or not (self.unit and other.unit))
            and len(self.robots) == len(other.robots)
            and all(
                ours == theirs or ours not in other.robots
                for ours, theirs in zip(self.robots, other.robots, strict=True)
            )
        )

    def outside(self, positions: ArrayLike, overhang: float = OVERHANG) -> NDArray[np.bool_]:
        """Which of the positions, shaped (..., 2), are outside by more than this share of its size."""
        across = (np.asarray(positions, dtype=float) - self.origin) / (self.width, self.depth)
        return np.asarray((np.abs(across - 0.5) > 0.5 + overhang).any(axis=-1))

    def in_zone(self, zone: str, positions: ArrayLike) -> NDArray[np.bool_]:
        """Which of the positions, shaped (..., 2), lie in a zone, by the even-odd rule."""
        x, y = np.moveaxis(np.asarray(positions, dtype=float), -1, 0)
        inside = np.zeros(x.shape, bool)
        corners = self.zones[zone]
        for (x1, y1), (x2, y2) in zip(corners, corners[1:] + corners[:1], strict=True):
            if y1 != y2:
                inside ^= ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
        return inside

    def tokens(self, sections: ArrayLike) -> NDArray[np.int32]:
        """Tokens for sections shaped (..., robots); GAP where any section is."""
        sections = np.asarray(sections)
        return np.where((sections < 0).any(axis=-1), GAP, sections @ self._place_values()).astype(np.int32)

    def sections(self, tokens: ArrayLike) -> NDArray[np.int32]:
        """Each robot's section, shaped (..., robots), for tokens other than GAP."""
        return (np.asarray(tokens)[..., None] // self._place_values() % self.section_count).astype(np.int32)

    def centre(self, section: int) -> tuple[float, float]:
        row, column = divmod(section, self.columns)
        x, y = (column + 0.5) * self.width / self.columns, (1 - (row + 0.5) / self.rows) * self.depth
        return self.origin[0] + x, self.origin[1] + y

    def section_name(self, section: int) -> str:
        """One letter, or two in a room of more than 26 sections."""
        digits = divmod(section, 26) if self.section_count > 26 else (section,)
        return "".join(chr(ord("a") + digit) for digit in digits)

    def name(self, token: int) -> str:
        """The token as people read it: `ab` has the first robot in a and the second in b."""
        return "-" if token == GAP else "".join(map(self.section_name, self.sections(token).tolist()))

    def parse(self, name: str) -> int | None:
        """The token of a name such as `ab`, or None if it names none."""
        size = len(self.section_name(0))
        if not re.fullmatch(f"[a-z]{{{size * len(self.robots)}}}", name := name.lower()):
            return None
        letters = np.frombuffer(name.encode(), np.uint8).reshape(-1, size) - ord("a")
        sections = letters @ 26 ** np.arange(size)[::-1]
        return int(self.tokens(sections)) if sections.max() < self.section_count else None

    def track(self, positions: ArrayLike, previous: Sequence[int] | None = None) -> NDArray[np.int32]:
        """Sections, shaped (readings, robots), for positions shaped (readings, robots, 2). NaN gives GAP.

        A robot within `margin` of a boundary keeps its side of it. `previous` holds each robot's section
        just before the first reading. A position outside the room counts as the nearest section.
        """
        positions = np.asarray(positions, dtype=float) - self.origin
        sections = np.full(positions.shape[:2], GAP, np.int32)
        for robot in range(len(self.robots)):
            seen = np.isfinite(positions[:, robot]).all(axis=1)
            x, y = np.where(seen[:, None], positions[:, robot], np.nan).T
            before = GAP if previous is None else previous[robot]
            row, column = (GAP, GAP) if before == GAP else divmod(before, self.columns)
            columns = _cells(x, self.width, self.columns, self.margin, column)
            rows = _cells(self.depth - y, self.depth, self.rows, self.margin, row)
            sections[seen, robot] = (rows * self.columns + columns)[seen]
        return sections

    def _place_values(self) -> NDArray[np.int64]:
        return self.section_count ** np.arange(len(self.robots), dtype=np.int64)[::-1]


def _point(pair: Sequence[float], name: str) -> tuple[float, float]:
    if len(pair) != 2 or not all(map(math.isfinite, pair)):
        raise InputError(f"{name} must be two numbers, x and y")
    return float(pair[0]), float(pair[1])


def _zones(zones: Mapping[str, Sequence[Sequence[float]]]) -> dict[str, tuple[tuple[float, float], ...]]:
    if not isinstance(zones, Mapping) or len(zones) > MAX_ZONES:
        raise InputError(f"zones must give the corners of at most {MAX_ZONES} zones, by name")
    for name, corners in zones.items():
        if not (name.strip() and name.isprintable() and 3 <= len(corners) <= MAX_CORNERS):
            raise InputError(f"zone {name!r:.40} must have a printable name, and 3 to {MAX_CORNERS} corners")
    return {
        name: tuple(_point(corner, f"each corner of zone {name!r:.40}") for corner in corners)
        for name, corners in zones.items()
    }


def _cells(values: NDArray[np.float64], size: float, count: int, margin: float, before: int) -> NDArray:
    """The cell along one axis, with hysteresis. GAP for NaN."""
    low, cell, high = (
        np.nan_to_num(np.clip(np.floor((values + shift) * count / size), 0, count - 1), nan=GAP).astype(int)
        for shift in (-margin, 0.0, margin)
    )
    # Within a stretch of readings near one boundary, the cell stays what it was on entering the stretch.
    entering = np.ones(len(values), bool)
    entering[1:] = (low[1:] != low[:-1]) | (high[1:] != high[:-1])
    held: list[int] = []
    for lowest, nearest, highest in zip(*(a[entering].tolist() for a in (low, cell, high)), strict=True):
        before = nearest if before == GAP else min(max(before, lowest), highest)
        held.append(before)
    return np.array(held, dtype=int)[np.cumsum(entering) - 1]
