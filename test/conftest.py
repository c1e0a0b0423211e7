import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from lab_common.loopback import private_network

ROOT = Path(__file__).parents[1]

os.environ.update(private_network(), OPENBLAS_NUM_THREADS="1")
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"  # as if activated
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def ros_home(tmp_path, monkeypatch):
    """Keep what nodes store by default out of the user's home."""
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros_home"))
    return tmp_path / "ros_home"


@pytest.fixture(scope="session")
def shared_data():
    """The benchmark data, which is not part of the project."""
    folder = Path(os.environ.get("INDUCTION_LAB_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"no benchmark data in {folder}; set INDUCTION_LAB_DATA")
    return folder


@pytest.fixture
def cli(tmp_path):
    """Run `induction-lab` in the test's folder, and check its exit status."""

    def run(*arguments, status=0):
        command = [sys.executable, "-m", "induction_lab", *map(str, arguments)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run


@pytest.fixture
def ros(tmp_path):
    """A namespace of its own in which to start real node processes and talk to them."""
    pytest.importorskip("rclpy")
    from test.ros_harness import Harness

    harness = Harness(tmp_path)
    yield harness
    harness.close()
