import pytest

from cospal_agent.ilp.inducer.induction import induce
from cospal_agent.ilp.task import read_task


@pytest.fixture
def write_task(tmp_path):
    def write(background, positives, negatives):
        for suffix, text in ((".b", background), (".f", positives), (".n", negatives)):
            (tmp_path / f"task{suffix}").write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "task.b"

    return write


@pytest.fixture
def learn(write_task):
    """The program that is induced from the texts of the three files."""
    return lambda *texts: "\n".join(result.text for result in induce(read_task(write_task(*texts))))
