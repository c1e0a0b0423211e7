import subprocess
from contextlib import closing
from operator import itemgetter

import pytest

from lab_common.errors import InputError
from lab_common.journal import Journal, damage_note, read_journal
from test.common.test_files import disk_full_at

NAME = "induction_lab test"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "lab" / "log"


def journal(path, version=1):
    return closing(Journal(path, NAME, version))


def numbers(path, on_damage=pytest.fail, version=1):
    return list(read_journal(path, NAME, version, itemgetter("n"), on_damage))


def test_a_record_that_meets_a_full_disk_is_written_later(path):
    with journal(path) as log:
        with pytest.raises(OSError, match="log"), disk_full_at(path.stat().st_size + 5):
            log.append({"n": "too long"})
        assert numbers(path) == []
        log.append({"n": 1})
        assert (numbers(path), log.edited()) == (["too long", 1], False)


def test_a_journal_cut_anywhere_keeps_its_whole_records(path):
    with journal(path) as log:
        log.append({"n": 1})
        intact = path.stat().st_size
        log.append({"n": 2})
    whole = path.read_bytes()
    for size in range(intact, len(whole) + 1):
        path.write_bytes(whole[:size])
        with journal(path) as log:
            log.append({"n": 3})
        assert numbers(path) == ([1, 3] if size < len(whole) - 1 else [1, 2, 3])


@pytest.mark.parametrize(
    ("command", "left"),
    [
        ("sed -i 2d log", [2]),
        ("head -2 log > copy && cat copy > log", [1]),
        ("truncate -s -1 log", [1, 2]),
        (": > log", []),
        ("rm log", []),
        ("mv log old", []),
        ("rm -r ../lab", []),
    ],
)
def test_records_go_on_to_the_path_when_the_file_is_edited_or_removed(path, command, left):
    with journal(path) as log:
        log.append({"n": 1})
        log.append({"n": 2})
        subprocess.run(command, shell=True, cwd=path.parent, check=True)
        log.append({"n": 3})
        assert numbers(path) == [*left, 3]
        assert (log.edited(), log.edited()) == (True, False)
        with pytest.raises(InputError, match="another process"):
            journal(path)


def test_records_wait_while_a_foreign_file_is_in_the_journals_place(path):
    with journal(path) as log:
        path.write_text("my notes")
        with pytest.raises(OSError, match="not an induction_lab test file; move it away"):
            log.append({"n": 1})
        assert path.rename(path.with_name("notes")).read_text() == "my notes"
    assert numbers(path) == [1]


def test_damaged_lines_are_skipped_and_named(path):
    with journal(path), path.open("ab") as file:
        file.write(b'{"n":1}\n{"n\n\n[]\n{"m":1}\n\xff\n{"n":2}\n')
    damaged = []
    assert numbers(path, damaged.append) == [1, 2]
    assert damage_note(damaged) == "4 lines are damaged, and were skipped (3, 5, 6, 7)"


def test_an_older_version_is_upgraded_only_when_added_to(path):
    with journal(path) as log:
        log.append({"n": 1})
    with journal(path, version=2) as log:
        assert numbers(path) == [1]
        log.append({"n": 2})
        assert (numbers(path, version=2), log.edited()) == ([1, 2], False)
    with pytest.raises(InputError, match="version 2"):
        journal(path)


def test_a_foreign_file_is_refused_untouched(tmp_path):
    (path := tmp_path / "log").write_text("my notes")
    with pytest.raises(InputError, match="not an induction_lab test file"):
        journal(path)
    assert path.read_text() == "my notes"
