"""A bag's tokens are the readings that the live node would have taken, whatever their times."""

import pytest

from mdl_learner.recordings import read
from test.recordings.helpers import START, TOKENS, WINDOWS, contents, lab_messages, make, write_bag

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
