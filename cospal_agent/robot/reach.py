"""Whether an arm reaches every cell of the board, found out before it moves."""

import math
from contextlib import suppress

from cospal_agent.games.sorter.board import Board, Column
from cospal_agent.robot.arm import Check, Pose, Refused
from cospal_agent.robot.hand import Hand
from cospal_agent.robot.settings import PhysicalSettings

MOST_NAMED = 32  # columns; all of a board like the paper's, and still a message that can be read


def check_reach(hand: Hand, board: Board, settings: PhysicalSettings, check: Check) -> None:
    """Refused, naming the cells, unless the gripper can pass over each column and go down to each layer."""
    table, surroundings = settings.table, hand.surroundings
    ceiling = surroundings.highest_top + settings.motion.clearance + surroundings.hang
    hand = hand.imagined()
    with suppress(Refused):
        hand.go(hand.pose()._replace(z=ceiling), {}, check)
    missed: dict[Column, dict[str, Refused]] = {}
    for column in sorted(board.columns(), key=lambda c: (c[0], c[1] * (-1) ** c[0])):  # to and fro
        lowest = 0 if column in board.hole_at else 1
        tops = {
            z: z * table.piece_height or table.piece_height - table.hole_depth
            for z in range(lowest, board.shape[2])
        }
        heights = {**{str(z): top - table.grip_depth for z, top in tops.items()}, "above": ceiling}
        try:
            above = _reach(hand, column, ceiling, check)
            _reach(above, column, heights[str(lowest)], check)  # it passes every layer on its way
            hand = above
        except Refused:
            for layer, height in heights.items():
                try:
                    _reach(hand, column, height, check)
                except Refused as refusal:
                    missed.setdefault(column, {})[layer] = refusal
    if missed:
        named = [f"{column} at z = {', '.join(missed[column])}" for column in sorted(missed)]
        more = f"; and {len(named) - MOST_NAMED} more columns" if len(named) > MOST_NAMED else ""
        cause = next(iter(missed[min(missed)].values()))
        raise Refused(
            f"out of reach: {'; '.join(named[:MOST_NAMED])}{more}. At the first, {cause}. "
            "Move the board, or give it fewer cells or layers"
        )


def _reach(hand: Hand, column: Column, height: float, check: Check) -> Hand:
    """An imagined hand at that place. It turns by half a turn if it must, as it would for a grasp."""
    refusals = []
    for turn in (0, math.pi, -math.pi):
        probe = hand.imagined()
        try:
            probe.go(Pose(*hand.surroundings.centre(column), height, hand.pose().yaw + turn), {}, check)
        except Refused as refusal:
            refusals.append(refusal)
        else:
            return probe
    raise refusals[0]
