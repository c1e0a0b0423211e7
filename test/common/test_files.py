import resource
from contextlib import closing, contextmanager

import pytest

from lab_common.errors import InputError
from lab_common.files import Journal, read_journal, write_atomically


@contextmanager
def disk_full_at(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def journal(path):
    return closing(Journal(path, "induction_lab test", 1))


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "model.json"
    write_atomically(path, "old")
    with pytest.raises(OSError, match=r"model\.json"), disk_full_at(10):
        write_atomically(path, "new" * 100)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("model.json", "old")]


def test_a_failed_append_leaves_the_journal_usable(tmp_path):
    with journal(tmp_path / "log") as log:
        with pytest.raises(OSError, match="log"), disk_full_at(log.path.stat().st_size + 5):
            log.append({"n": "too long"})
        log.append({"n": 1})
        assert list(log.records()) == [{"n": 1}]


def test_a_journal_cut_anywhere_keeps_its_whole_records(tmp_path):
    path = tmp_path / "log"
    with journal(path) as log:
        log.append({"n": 1})
        intact = path.stat().st_size
        log.append({"n": 2})
    whole = path.read_bytes()
    for size in range(intact, len(whole) + 1):
        path.write_bytes(whole[:size])
        with journal(path) as log:
            log.append({"n": 3})
            assert [record["n"] for record in log.records()] == (
                [1, 3] if size < len(whole) - 1 else [1, 2, 3]
            )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("my notes", "not an induction_lab test file"),
        ('{"format": "induction_lab test", "version": 2}\n', "version 2"),
        ('{"format": "induction_lab test", "version": 1}\n{"n\n{}\n', "line 2 is damaged"),
    ],
)
def test_a_foreign_or_damaged_file_is_refused_untouched(tmp_path, content, cause):
    (path := tmp_path / "log").write_text(content)
    with pytest.raises(InputError, match=cause):
        journal(path)
    assert path.read_text() == content


def test_a_journal_has_one_writer_and_any_readers(tmp_path):
    with journal(tmp_path / "log") as log:
        log.append({"n": 1})
        assert list(read_journal(log.path, "induction_lab test", 1)) == [{"n": 1}]
        with pytest.raises(InputError, match="another process"):
            journal(log.path)
