import errno
import json
import os
from contextlib import closing
from dataclasses import replace
from enum import Enum
from pathlib import Path

import pytest

from cospal_agent.games.sorter.board import Board
from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.grid_world import GridWorld
from cospal_agent.running import trial_log
from cospal_agent.running.session import Session
from cospal_agent.running.trial_log import Entry, TrialLog, read_log
from lab_common.errors import InputError
from test.games.examples import Lamps

SAMPLES = Path(__file__).parents[1] / "samples"
BOARD = Board.load(SAMPLES / "board_v1.yaml")
Lamp = Enum("Lamp", "A B C")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "t.jsonl").write_bytes((SAMPLES / "trials_v1.jsonl").read_bytes())
    return tmp_path / "t.jsonl"


def sorter():
    return SorterGame(GridWorld(shape=BOARD.shape))


def explored(game, path, attempts):
    with closing(TrialLog(path, "grid")) as log:
        session = Session(game, earlier=log.earlier, log=log)
        for _ in range(attempts):
            session.step()
    return session


def test_the_version_1_sample(path):
    moved = BOARD.moved((0, 1, 2, 1, 0, 1))
    assert read_log(path) == [
        Entry(("move", 0, 1, 1, 1, 2, 0), False, BOARD, world="grid"),
        Entry(("move", 0, 1, 2, 1, 0, 1), True, BOARD, moved, world="grid"),
        Entry(("move", 0, 1, 1, 1, 2, 0), True, moved, world="grid"),
    ]


@pytest.mark.parametrize(("name", "game"), [("trials_v2.jsonl", sorter), ("trials_own_game_v2.jsonl", Lamps)])
def test_the_version_2_samples(name, game):
    entries = read_log(SAMPLES / name)
    session = Session(game(), earlier=entries)
    assert (session.tally.attempts, session.notes) == (len((SAMPLES / name).read_text().splitlines()) - 1, [])
    assert session.theory.rules
    assert session.theory.schemas == session.history.last_theory().schemas


def test_a_version_1_log_goes_on_as_version_2(path):
    earlier = read_log(path)
    explored(sorter(), path, 2)
    assert json.loads(path.read_text().splitlines()[0])["version"] == 2
    assert read_log(path)[:3] == earlier


@pytest.mark.parametrize(
    "game",
    [sorter, Lamps, lambda: Lamps([(lamp, 1) for lamp in Lamp])],
    ids=["on the table", "strings", "things that JSON lacks"],
)
def test_a_restart_has_the_trials_the_theory_and_the_counts_that_there_were(tmp_path, game):
    first = explored(game(), tmp_path / "t.jsonl", 30)
    second = explored(game(), tmp_path / "t.jsonl", 0)
    assert first.theory.rules
    assert second.theory.schemas == first.theory.schemas
    assert second.tally == first.tally
    assert len(second.tally.recent) == 20
    for old, new in zip(first.theory.signature.trials, second.history.trials, strict=True):
        assert old[:3] == new[:3]
        assert old.after == new.after or not old.legal


def test_a_log_that_is_removed_is_begun_again_with_the_theory(path):
    with closing(TrialLog(path, "grid")) as log:
        session = Session(sorter(), earlier=log.earlier, log=log)
        session.attempt(("move", 0, 0, 0, 0, 0, 0))
        path.unlink()
        session.attempt(("move", 0, 0, 0, 0, 0, 0))
    assert Session(sorter(), earlier=read_log(path)).theory.schemas == session.theory.schemas


def test_a_damaged_theory_is_learned_again(path):
    entries = read_log(path)
    damaged = [*entries[:2], replace(entries[2], theory={"version": 1, "rules": [{"body": 3}]})]
    assert (
        Session(sorter(), earlier=damaged).theory.schemas == Session(sorter(), earlier=entries).theory.schemas
    )


def test_whole_numbers_written_as_floats_are_learned_from(path):
    whole = read_log(path)
    header, *lines = path.read_text().splitlines()
    records = [json.loads(line, parse_int=float) for line in lines]
    for record in records:
        record["board"]["shape"] = BOARD.shape
    path.write_text("".join(f"{line}\n" for line in [header, *map(json.dumps, records)]))
    theories = [Session(sorter(), earlier=log).theory.schemas for log in (read_log(path), whole)]
    assert theories[0] == theories[1]


def test_a_line_torn_by_a_crash_is_dropped_and_the_log_goes_on(path):
    whole = read_log(path)
    path.write_bytes(path.read_bytes()[:-40])
    with closing(TrialLog(path, "grid")) as log:
        assert len(log.earlier) == 2
        log.append(whole[2])
    assert read_log(path) == whole


def test_a_trial_that_met_a_full_disk_is_written_at_the_end(path, monkeypatch):
    def no_room(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with closing(TrialLog(path, "grid")) as log, monkeypatch.context() as disk:
        disk.setattr(os, "fsync", no_room)
        with pytest.raises(OSError, match="No space"):
            log.append(log.earlier[0])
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
def test_a_damaged_line_is_skipped_and_named(path, old, new):
    whole, lines = read_log(path), path.read_text().splitlines(keepends=True)
    path.write_text("".join([*lines[:2], lines[2].replace(old, new), lines[3]]))
    with closing(TrialLog(path, "grid")) as log:
        session = Session(sorter(), earlier=log.earlier, log=log)
    assert session.history.entries == [whole[0], whole[2]]
    (note,) = session.notes
    assert "skipped" in note and ("t.jsonl: line 3 is damaged" in note or "trial 2" in note)


def test_the_log_of_another_game_is_refused(path):
    with pytest.raises(InputError, match="no trial of this game"):
        Session(Lamps(), earlier=read_log(path))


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
    path.write_text(json.dumps({"format": trial_log.FORMAT, "version": 3}) + "\n")
    with pytest.raises(InputError, match="version 3"):
        read_log(path)
