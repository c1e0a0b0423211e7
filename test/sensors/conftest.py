import pytest

from sensor_bridge import probe
from test.sensors.bench import Bench


@pytest.fixture
def bench(tmp_path, monkeypatch):
    bench = Bench(tmp_path)
    monkeypatch.setattr(probe, "time", bench)
    yield bench
    bench.close()
