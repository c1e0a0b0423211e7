import csv
import json
from collections import Counter
from contextlib import closing

import numpy as np
import pytest

from lab_common.errors import InputError
from lab_common.room import Room
from sensor_bridge.simulation import robot
from sensor_bridge.simulation.behaviours import BEHAVIOURS, USUAL
from sensor_bridge.simulation.live import LiveRoom, SimulatorSettings
from sensor_bridge.simulation.recording import record, shuffled_script
from sensor_bridge.simulation.rigs import Rig
from sensor_bridge.simulation.room import SimulatedRoom

ROOM = Room()


def paths(behaviour, room=ROOM, seed=0):
    """True positions as complex numbers, shaped (readings, robots), once the behaviour is under way."""
    simulated = SimulatedRoom(room, seed)
    simulated.begin(behaviour)
    return simulated.move(900)[100:] @ [1, 1j]


@pytest.mark.parametrize("behaviour", BEHAVIOURS)
@pytest.mark.parametrize(
    "room", [Room(robots=("solo",)), ROOM, Room(1.2, 0.8, 3, 3, ("a", "b", "c"))], ids=str
)
def test_robots_stay_in_the_room_and_never_jump(behaviour, room):
    points = paths(behaviour, room)
    assert (points.real > 0).all() and (points.real < room.width).all()
    assert (points.imag > 0).all() and (points.imag < room.depth).all()
    assert np.abs(np.diff(points, axis=0)).max() < 0.7 * robot.STEP


def test_a_robot_rolls_forwards_and_turns_at_a_limited_rate():
    steps = np.diff(paths("patrolling", Room(robots=("solo",)))[:, 0])
    moving = (np.abs(steps[1:]) > 0.01) & (np.abs(steps[:-1]) > 0.01)
    assert np.abs(np.angle(steps[1:][moving] / steps[:-1][moving])).max() < 1.2 * robot.MAX_TURN * robot.STEP


@pytest.mark.parametrize("seed", range(3))
def test_behaviours_look_like_their_names(seed):
    points = {name: paths(name, seed=seed) for name in BEHAVIOURS}
    apart = {name: np.abs(p[:, 0] - p[:, 1]).mean() for name, p in points.items()}
    assert apart["chasing"] < 1 < 1.8 < apart["avoiding"]
    x, y = points["wall_following"].real, points["wall_following"].imag
    assert np.quantile(np.minimum.reduce([x, 4 - x, y, 3 - y]), 0.9) < 0.6
    beat = points["patrolling"][:, 0]
    assert min(beat.real.std(), beat.imag.std()) < 0.1 < 0.3 < beat.std()
    assert np.abs(points["circling"] - (2 + 1.5j)).max() < 1.3
    assert sorted(points["guarding"].std(axis=0) > 0.5) == [False, True]
    assert points["standing_still"].std(axis=0).max() < 1e-9


def test_the_seed_decides_the_run():
    first, again, other = (next(record(ROOM, [("chasing", 200)], seed)).positions for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert np.abs(first - other).mean() > 0.2


@pytest.mark.parametrize("rig", Rig)
def test_every_rig_gives_the_true_tokens_through_the_real_bridge(bench, rig):
    settings = SimulatorSettings(rig=rig, seconds=6, seed=3)
    twin = SimulatedRoom(ROOM, seed=3)
    with closing(LiveRoom(settings, bench.folder)) as live:
        bridge = bench.bridge({"port": "sensor_1"}, {"port": "sensor_2"})
        bridge.poll(bench.now + 0.1)
        truth, positions, tokens, turns = [], [], [], []
        for reading in range(1, 181):
            if live.advance(1):
                turns.append(live.simulated.behaviour)
                twin.begin(turns[-1])
            truth.append(twin.move(1)[0])
            position, token = bridge.tick(bench.now + 0.2 * reading)
            positions.append(position)
            tokens.append(token)
    assert turns == [*USUAL, USUAL[0]]
    assert 0.01 < np.nanmean(np.abs(np.array(positions) - truth)) < 0.04
    assert np.mean(tokens == ROOM.tokens(ROOM.track(truth))) > 0.9


def test_a_second_simulator_does_not_take_the_ports(tmp_path):
    with closing(LiveRoom(SimulatorSettings(), tmp_path)), pytest.raises(InputError, match="is in use"):
        LiveRoom(SimulatorSettings(), tmp_path)


def test_a_script_gives_each_behaviour_its_minutes_and_never_twice_in_a_row():
    script = shuffled_script(["Wall following", "chasing", "chasing"], 10.5, 60, seed=0)
    names = [name for name, _ in script]
    assert all(map(str.__ne__, names, names[1:]))
    assert sum((Counter({name: n}) for name, n in script), Counter()) == {
        "wall_following": 3150,
        "chasing": 3150,
    }


def test_simulate_writes_a_csv_whose_positions_give_its_tokens(cli, tmp_path):
    (tmp_path / "room.yaml").write_text("{columns: 3, robots: [a, b, c]}")
    cli("simulate", "-o", "run.csv", "--minutes", 0.5, "--room", "room.yaml")
    rows = list(csv.DictReader((tmp_path / "run.csv").read_text().splitlines()))
    assert Counter(row["label"] for row in rows) == dict.fromkeys(USUAL, 150)
    room = Room.load(tmp_path / "room.yaml")
    positions = [[(float(row[f"x{n}"]), float(row[f"y{n}"])) for n in "123"] for row in rows]
    assert np.mean(room.tokens(room.track(positions)) == [int(row["token"]) for row in rows]) > 0.995


def test_simulate_replaces_no_recording(cli, tmp_path):
    (tmp_path / "run.csv").write_text("token\n1\n")
    assert "exists already" in cli("simulate", "-o", "run.csv", status=2).stderr
    assert (tmp_path / "run.csv").read_text() == "token\n1\n"


def test_simulate_writes_a_bag(cli):
    cli("simulate", "-o", "bag", "--minutes", 0.2, "--behaviour", "circling", "--rig", "axes")
    assert json.loads(cli("inspect", "bag", "--json").stdout)["topics"]["/room/token"] == 60


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [("--behaviour", "dancing", "choose from"), ("--minutes", 1e9, "10,000,000")],
)
def test_simulate_refuses(cli, tmp_path, option, value, cause):
    assert cause in cli("simulate", "-o", "run.csv", option, value, status=2).stderr
    assert not (tmp_path / "run.csv").exists()


def test_the_robots_keep_to_a_room_whose_origin_is_elsewhere():
    (moved,), (usual,) = (
        record(room, [("chasing", 200)], rig=Rig.HALVES) for room in (Room(origin=(-9, 20)), Room())
    )
    assert moved.positions == pytest.approx(np.add(usual.positions, (-9, 20)))
    assert moved.tokens.tolist() == usual.tokens.tolist()
