import pytest

from lab_common.room import Room
from mdl_learner.recognition import learn
from test.page.conftest import browser  # noqa: F401
from test.reports.examples import windows_of


@pytest.fixture(scope="session")
def model():
    return learn(windows_of(Room()), Room())
