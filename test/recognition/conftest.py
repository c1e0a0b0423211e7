import pytest

from lab_common.room import Room
from mdl_learner.recognition import learn
from test.recognition.examples import routes


@pytest.fixture(scope="session")
def model():
    return learn(routes(6), Room())


@pytest.fixture(scope="session")
def paper_model():
    return learn(routes(3, 60), Room(), "paper")


@pytest.fixture(params=["model", "paper_model"])
def either_model(request):
    return request.getfixturevalue(request.param)
