"""The board's pose from where the arm and the camera each find the same pieces."""

import cmath
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

import numpy as np

from cospal_agent.games.sorter.board import Board, Piece
from cospal_agent.robot.arm import Arm, Pose
from cospal_agent.robot.hand import Hand
from cospal_agent.robot.handling import Handler
from cospal_agent.robot.perception import NUDGE, Perception, Pieces, Seen, Unseen, wrapped
from cospal_agent.robot.settings import PhysicalSettings
from cospal_agent.robot.stepping import SingleStep
from cospal_agent.robot.surroundings import Surroundings
from lab_common.errors import InputError

ROUGH = 0.003  # m by which a touch may miss; open fingers still clear the knob


class BoardPose(NamedTuple):
    """As `motion.board_pose`: metres, and degrees."""

    x: float
    y: float
    z: float
    yaw: float


def landmarks(board: Board) -> Sequence[Piece]:
    """Three pieces, or else two, that stand alone on bare cells and are furthest apart."""
    alone = [p for p in board.tops.values() if p.cell[2] == 1 and p.cell[:2] not in board.hole_at]
    if len(alone) < 2:
        raise Unseen("fewer than two pieces stand alone on bare cells")
    groups = combinations(alone, min(3, len(alone)))
    return max(
        groups, key=lambda group: math.prod(math.dist(a.cell, b.cell) for a, b in combinations(group, 2))
    )


def from_touches(touches: Mapping[str, Pose], pieces: Pieces) -> BoardPose:
    """`touches` has the arm's pose with its fingertips on the middle of each piece's top."""
    touched = np.array([complex(touch.x, touch.y) for touch in touches.values()])
    seen = np.array([complex(*pieces[name][:2]) for name in touches])
    heights = np.array([touch.z - pieces[name].z for name, touch in touches.items()])
    yaw = cmath.phase(np.vdot(seen - seen.mean(), touched - touched.mean()))
    origins = touched - seen * cmath.rect(1, yaw)
    if (miss := abs(origins - origins.mean()).max()) > ROUGH:
        raise InputError(f"the touches miss the pieces by {miss * 1000:.0f} mm: was each on the right piece?")
    if (slope := np.ptp(heights)) > ROUGH:
        raise InputError(f"the touches differ by {slope * 1000:.0f} mm in height: is the board level?")
    origin = complex(origins.mean())
    return BoardPose(origin.real, origin.imag, float(heights.mean()), math.degrees(yaw))


def refine(
    rough: BoardPose,
    board: Board,
    arm: Arm,
    perception: Perception,
    settings: PhysicalSettings,
    may_move: Callable[[], None],
) -> tuple[BoardPose, float]:
    """The pose, and how well it fits in metres. It needs a wrist.

    Closing fingers centre a piece along their axis. So where a piece is set down shows where the gripper
    truly was along that axis. Each landmark is lifted twice, with the fingers a quarter of a turn apart.
    """
    motion = settings.motion.model_copy(update={"board_pose": rough})
    settings = settings.model_copy(update={"motion": motion})
    hand = Hand(arm, Surroundings(board.shape, settings), motion, SingleStep(False))
    handler = Handler(board, hand, perception, settings, may_move)

    def survey() -> Pieces:
        for lookout in hand.surroundings.lookouts(hand.pose()):
            with suppress(Unseen):
                if handler.stand_at(lookout):
                    return perception.at_rest(handler.check)
        return perception.at_rest(handler.check)

    pieces, rows = survey(), []
    handler.let_go()
    for piece in landmarks(layout := perception.snap(pieces)):
        centre = complex(*hand.surroundings.centre(piece.cell[:2]))
        for quarter in (0, math.pi / 2):
            handler.plan_around(pieces)
            yaw = wrapped(pieces[piece.name].yaw + quarter + math.radians(rough.yaw), math.pi)
            handler.pick_up(layout, piece.cell, yaw - math.radians(rough.yaw))
            handler.set_down(piece, piece.cell[:2])
            closing = cmath.rect(1, hand.pose().yaw + math.pi / 2)
            pieces = survey()
            rows.append(_along(closing, centre, pieces[piece.name]))
    terms, misses = np.hsplit(np.array(rows), [3])
    x, y, turn = (error := np.linalg.lstsq(terms, misses, rcond=None)[0]).ravel()
    if (misfit := float(abs(terms @ error - misses).max())) > NUDGE:
        raise InputError(
            f"the arm and the camera disagree by {misfit * 1000:.1f} mm wherever the board is: "
            "check the arm's URDF, the camera's calibration, and that the tags are centred"
        )
    yaw = math.radians(rough.yaw) - turn
    origin = complex(rough.x, rough.y) - complex(x, y) * cmath.rect(1, yaw)
    return BoardPose(origin.real, origin.imag, rough.z, math.degrees(yaw)), misfit


def _along(axis: complex, aim: complex, seen: Seen) -> list[float]:
    """Along `axis`: how a shift in x, one in y and a small turn move `aim`, and how far the piece missed."""
    return [(shift / axis).real for shift in (1, 1j, 1j * aim, complex(seen.x, seen.y) - aim)]
