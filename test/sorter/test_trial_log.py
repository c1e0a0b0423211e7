import errno
import json
import os
from contextlib import closing
from pathlib import Path

import pytest

from cospal_agent.games.sorter.board import Board
from cospal_agent.grid_world import GridWorld
from cospal_agent.running import trial_log
from cospal_agent.running.session import Session
from cospal_agent.running.trial_log import Entry, TrialLog, read_log
from lab_common.errors import InputError

SAMPLES = Path(__file__).parents[1] / "samples"
BOARD = Board.load(SAMPLES / "board_v1.yaml")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "t.jsonl").write_bytes((SAMPLES / "trials_v1.jsonl").read_bytes())
    return tmp_path / "t.jsonl"


def test_the_version_1_sample(path):
    assert read_log(path) == [
        Entry("grid", BOARD, (0, 1, 1, 1, 2, 0), False),
        Entry("grid", BOARD, (0, 1, 2, 1, 0, 1), True),
        Entry("grid", BOARD.moved((0, 1, 2, 1, 0, 1)), (0, 1, 1, 1, 2, 0), True),
    ]


def test_whole_numbers_written_as_floats_are_learned_from(path):
    whole = read_log(path)
    header, *lines = path.read_text().splitlines()
    records = [json.loads(line, parse_int=float) for line in lines]
    for record in records:
        record["board"]["shape"] = BOARD.shape
    path.write_text("".join(f"{line}\n" for line in [header, *map(json.dumps, records)]))
    theories = [Session(GridWorld(), earlier=log).theory.to_prolog() for log in (read_log(path), whole)]
    assert theories[0] == theories[1]


def test_a_line_torn_by_a_crash_is_dropped_and_the_log_goes_on(path):
    whole = read_log(path)
    path.write_bytes(path.read_bytes()[:-40])
    with closing(TrialLog(path, "grid")) as log:
        assert log.earlier == whole[:2]
        log.append(*whole[2][1:])
    assert read_log(path) == whole


def test_a_trial_that_met_a_full_disk_is_written_at_the_end(path, monkeypatch):
    def no_room(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with closing(TrialLog(path, "grid")) as log, monkeypatch.context() as disk:
        disk.setattr(os, "fsync", no_room)
        with pytest.raises(OSError, match="No space"):
            log.append(*log.earlier[0][1:])
    assert read_log(path) == [*log.earlier, log.earlier[0]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"legal":true', '"legal":tr\0'),
        ('"legal":true', '"legal":"no"'),
        ('"legal":true,', ""),
        ('"move":[0,1,2,', '"move":[0,7,2,'),
        ('"move":[0,1,2,', '"move":[0,0.5,2,'),
        ('"move":[0,1,2,', '"move":[0,2,'),
        ('"shape":[2,3,4]', '"shape":[2,3,4.5]'),
        ('"shape":[2,3,4]', '"shape":[2,3,99999]'),
        ('"cell":[0,1,2]', '"cell":[0,1,1]'),
        ('"cell":[0,1,2]', '"cell":[0,1,1.5]'),
        ('"cell":[0,1,2]', '"cell":null'),
    ],
)
def test_a_damaged_line_is_skipped_and_named(path, caplog, old, new):
    whole, lines = read_log(path), path.read_text().splitlines(keepends=True)
    path.write_text("".join([*lines[:2], lines[2].replace(old, new), lines[3]]))
    with closing(TrialLog(path, "grid")) as log:
        assert log.earlier == [whole[0], whole[2]]
    assert "t.jsonl: line 3 is damaged, and was skipped" in caplog.text


def test_the_trials_of_two_worlds_never_mix(path):
    with pytest.raises(InputError, match="holds trials of the world grid, not grbl"):
        TrialLog(path, "grbl")


def test_a_log_has_one_writer_and_any_number_of_readers(path):
    with closing(TrialLog(path, "grid")):
        assert len(read_log(path)) == 3
        with pytest.raises(InputError, match="another process"):
            TrialLog(path, "grid")


def test_a_later_version_and_too_many_trials_are_refused(path, monkeypatch):
    monkeypatch.setattr(trial_log, "MAX_TRIALS", 2)
    with pytest.raises(InputError, match="limit of 2 trials"):
        read_log(path)
    path.write_text(json.dumps({"format": trial_log.FORMAT, "version": 2}) + "\n")
    with pytest.raises(InputError, match="version 2"):
        read_log(path)
