"""The bridge's cost and steadiness under each kind of input, and the speed of `simulate`."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.common import LAB, print_table, run
from lab_common.loopback import private_network
from sensor_bridge.simulation.terminal import PseudoTerminal

SECONDS = 6
LINES = b"robot1,1.25,0.80\nrobot2,3.10,2.45\n"


def simulate_rows(folder: Path) -> Iterator[tuple]:
    for name, minutes in (("small.csv", 0.2), ("usual.csv", 5), ("usual_bag", 5), ("large.csv", 480)):
        result = run(*LAB, "simulate", "-o", folder / name, "--minutes", minutes)
        kind = "CSV" if name.endswith(".csv") else "bag"
        yield f"{round(minutes * 1500):,}", kind, f"{result.seconds:.2f} s"


def bridge_row(name: str, folder: Path, speed: float = 1, flood: bytes = b"") -> tuple:
    """Two simulated sensors at `speed` (0 for none), and perhaps a third port that repeats `flood`."""
    from geometry_msgs.msg import PoseStamped
    from std_msgs.msg import Int32

    from test.ros_harness import Harness

    folder.mkdir()
    ports = {f"sensor_{n}.port": folder / f"sensor_{n}" for n in range(1, 4 if flood else 3)}
    with ExitStack() as stack:
        if flood:
            writer = get_context("spawn").Process(target=_flood, args=(folder / "sensor_3", flood))
            writer.start()
            stack.callback(writer.terminate)
        ros = stack.enter_context(closing(Harness(folder)))
        arrivals = []
        ros.node.create_subscription(Int32, "room/token", lambda _: arrivals.append(time.monotonic()), 1000)
        if speed <= 1:  # as with the live page open
            for robot in ("robot1", "robot2"):
                ros.listen(PoseStamped, f"room/{robot}/pose")
        bridge = ros.start("sensor_bridge", ports | {"rate": 5.0 * (speed or 1)})
        if speed:
            ros.start("sensor_bridge.simulation", {"folder": folder, "speed": speed})
        ros.says("sensor_bridge", "every robot" if speed else "-1")
        first, before = len(arrivals), _cpu_seconds(bridge.pid)
        ros.spin(SECONDS)
        share = (_cpu_seconds(bridge.pid) - before) / SECONDS
        pages = int(Path(f"/proc/{bridge.pid}/statm").read_text().split()[1])
        periods = np.diff(arrivals[first:])
    megabytes = pages * os.sysconf("SC_PAGE_SIZE") / 2**20
    longest = f"{periods.max() * 1000:.0f} ms"
    return name, f"{1 / periods.mean():.1f}", longest, f"{share:.1%}", f"{megabytes:.0f} MB"


def _flood(path: Path, data: bytes) -> None:
    port = PseudoTerminal(path)
    os.set_blocking(port.device, True)
    while True:
        port.write(data * (4096 // len(data)))


def _cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    os.environ.update(private_network(), OPENBLAS_NUM_THREADS="1")
    cases = [
        ("No sensor plugged in", 0, b""),
        ("Two sensors at 5 Hz", 1, b""),
        ("The same, and a third that floods", 1, LINES),
        ("The same, and a third with no line end", 1, b"7"),
        ("The simulated room at speed 40", 40, b""),
        ("The simulated room at speed 200", 200, b""),
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print_table(
            ["Input", "Tokens a second", "Longest wait", "Share of a core", "Memory"],
            (bridge_row(case, folder / str(n), *options) for n, (case, *options) in enumerate(cases)),
        )
        print_table(["Readings", "Format", "Time"], simulate_rows(folder))


if __name__ == "__main__":
    import rclpy  # noqa: F401  (its wheels restart the process on first import)

    main()
