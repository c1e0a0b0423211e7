import os

import pytest

from mdl_learner.live import suggestions, trainer
from mdl_learner.live.learner import LiveLearner
from mdl_learner.live.settings import LearnerSettings


class JobAtOnce:
    """Spares the start of a process, which the tests of the node go through."""

    def __init__(self, call, finish):
        self.result = lambda: finish(call())

    def done(self):
        return True

    def cancel(self):
        pass


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Start a learner without ROS, in place of the one before."""
    for module in (trainer, suggestions):
        monkeypatch.setattr(module, "Job", JobAtOnce)
    monkeypatch.setattr(os, "getppid", os.getpid)
    monkeypatch.setattr(os, "fsync", lambda _descriptor: None)
    running = []

    def start(**settings):
        while running:
            running.pop().close(0)
        paths = {"windows": str(tmp_path / "windows.jsonl"), "model": str(tmp_path / "model.json")}
        running.append(LiveLearner(LearnerSettings(**paths | settings), "/"))
        return running[0]

    yield start
    for learner in running:
        learner.close(0)
