"""Pose topics with noise, which is measured and not configured."""

from random import Random

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cospal_agent.grid_world import GridWorld
from cospal_agent.robot import tracking
from cospal_agent.robot.tracking import PieceSighting
from cospal_agent.world import NeedsOperator
from test.arm.fake_table import BOARD, FakeRig, Table
from test.arm.fake_world import world_of


class NoisyRig(FakeRig):
    """`noise` is in metres along each axis; a piece's rim is as unsteady."""

    def __init__(self, table, noise):
        super().__init__(table)
        self._noise, self._rng = noise, np.random.default_rng(0)

    def sightings(self):
        times, positions, turns = zip(*(true := super().sightings()).values(), strict=True)
        positions = self._rng.normal(positions, self._noise)
        wobble = Rotation.from_rotvec(self._rng.normal(0, self._noise / 0.045, (len(true), 3)))
        return dict(
            zip(
                true,
                map(PieceSighting, times, positions, (wobble * Rotation.from_quat(turns)).as_quat()),
                strict=True,
            )
        )


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(tracking, "POLL", 0)


def test_a_millimetre_of_noise_is_measured_and_pieces_still_go_into_their_holes():
    table, rng = Table(), Random(0)
    world = world_of(NoisyRig(table, 0.001))
    world.start()
    for _ in range(4):
        board = world.board
        move = rng.choice(sorted(move for move in GridWorld(board).legal_moves() if move[-1] == 0))
        assert world.attempt(move)
        assert world.board == board.moved(move)
    assert not table.crashes
    assert 0.8 < float(list(world.health())[1].values["noise, mm"]) < 1.6


def test_noise_too_great_to_average_is_named():
    with pytest.raises(NeedsOperator, match="does not come to rest, or its noise is over 2 mm"):
        world_of(NoisyRig(Table(BOARD), 0.01)).start()
