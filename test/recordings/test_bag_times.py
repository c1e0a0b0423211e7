"""A bag's tokens are the readings that the live node would have taken, unless a clock says otherwise."""

import numpy as np
import pytest

from mdl_learner.recordings import ReadOptions, read
from test.recordings.helpers import START, TOKENS, WINDOWS, contents, lab_messages, make, write_bag
from test.robots import TIMES, header, places

RETIMINGS = {
    "twenty times as fast": lambda t: t / 20,
    "twice as fast": lambda t: t / 2,
    "a slow simulation": lambda t: t * 4,
    "microseconds apart": lambda t: t / 10_000,
    "whole seconds": lambda t: (t + 0.1) // 1,
    "all at once": lambda t: 0,
    "a small step back": lambda t: t - 0.3 * (t > 5),
}


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
@pytest.mark.parametrize("retiming", RETIMINGS)
def test_each_token_is_one_reading(tmp_path, retiming, storage):
    retimed = RETIMINGS[retiming]
    messages = [(topic, START + retimed(time - START), message) for topic, time, message in lab_messages()]
    data = read(write_bag(tmp_path / "bag", messages, storage))
    assert contents(data) == WINDOWS
    assert ["give --rate" in note for note in data.notes] == [True] * (retiming in list(RETIMINGS)[:4])
    assert len({window.recording for window in data.windows}) == 3


@pytest.mark.parametrize(
    ("jump", "last_windows"),
    [
        (100, [("wall following", 75, TOKENS[75:100]), (None, 100, TOKENS[100:])]),
        (77, [("wall following", 75, TOKENS[75:77]), ("wall following", 77, TOKENS[77:])]),
    ],
    ids=["closes the label", "spares a label that was just sent"],
)
def test_a_jump_back_on_the_clock_topic_ends_the_window(tmp_path, jump, last_windows):
    ticks = [
        (
            "/clock",
            START + tick / 5 - 0.01,
            make("rosgraph_msgs/Clock", make("builtin_interfaces/Time", *now)),
        )
        for tick in range(len(TOKENS))
        for now in [divmod(tick % jump * 200_000_000, 10**9)]
    ]
    bag = write_bag(tmp_path / "bag", sorted(lab_messages("/lab/") + ticks, key=lambda message: message[1]))
    assert contents(read(bag)) == WINDOWS[:2] + last_windows


@pytest.mark.parametrize("speed", [1, 100])
def test_each_token_gets_the_positions_that_were_published_with_it(tmp_path, speed):
    """The recorder starts between the two messages of the first reading, and loses one later."""
    truth = places(TIMES[:150]) / 2 + 1.5
    layout = make("std_msgs/MultiArrayLayout", [], 0)
    messages = [
        (
            "/room/positions",
            START + time - 1e-3,
            make("std_msgs/Float64MultiArray", layout, both.ravel()),
        )
        for reading, (time, both) in enumerate(zip(TIMES, truth, strict=False))
        if reading not in (0, 70)
    ]
    messages = sorted(messages + lab_messages(), key=lambda message: message[1])
    (run,) = read(
        write_bag(tmp_path / "bag", [(t, START + (at - START) / speed, m) for t, at, m in messages])
    ).runs
    assert run.symbols.tolist() == TOKENS
    assert run.positions[1:] == pytest.approx(truth[1:], abs=0.005)


@pytest.mark.parametrize(("speed", "tokens"), [(20, TOKENS), (1, TOKENS[::2])])
def test_the_clock_topic_tells_a_fast_replay_from_fast_tokens(tmp_path, speed, tokens):
    pace = 2 if speed == 1 else speed
    messages = [(topic, START + (time - START) / pace, message) for topic, time, message in lab_messages()]
    messages += [
        ("/clock", START + time, make("rosgraph_msgs/Clock", header(time * speed, "").stamp))
        for time in np.arange(0, 30 / pace, 0.025)
    ]
    bag = write_bag(tmp_path / "bag", sorted(messages, key=lambda message: message[1]))
    assert read(bag).runs[0].symbols.tolist() == tokens
    assert read(bag, ReadOptions(rate=15)).runs[0].symbols.tolist() == TOKENS[::3]
