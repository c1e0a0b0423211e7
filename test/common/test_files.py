import resource
from contextlib import contextmanager

import pytest

from lab_common.files import write_atomically


@contextmanager
def disk_full_at(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "model.json"
    write_atomically(path, "old")
    with pytest.raises(OSError, match=r"model\.json"), disk_full_at(10):
        write_atomically(path, "new" * 100)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("model.json", "old")]
