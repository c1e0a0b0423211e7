"""Run by test_distribution on the learner's host: `python -m test.front.two_hosts FOLDER BRIDGE_HOST`."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

from std_msgs.msg import String

from test.ros_harness import Harness


def main(folder, bridge_host):
    there = ["ip", "netns", "exec", bridge_host]
    with closing(Harness(folder)) as ros:
        ports = {f"sensor_{n}.port": folder / f"sensor_{n}" for n in (1, 2)}
        ros.start("sensor_bridge.simulation", {"folder": folder, "speed": 10, "seconds": 0}, prefix=there)
        ros.start("sensor_bridge", {"rate": 50, **ports}, prefix=there)
        ros.start("mdl_learner", {"model": folder / "model.json"})
        current = ros.listen(String, "behaviour/current")

        def recognises():
            current.clear()
            return ros.wait(lambda: sum(m.data != "unknown" for m in current) > 50, "classifications")

        def link(state):
            subprocess.run([*there, "ip", "link", "set", "wire", state], check=True)

        recognises()
        for forgotten in (False, True):
            link("down")
            ros.says("mdl_learner: tokens", "tokens have stopped")
            ros.wait(lambda: current[-1].data == "unknown", "the stale result to be withdrawn")
            if forgotten:  # long enough for the middleware to drop the bridge, and have to find it again
                ros.wait(lambda: not ros.node.count_publishers("room/token"), "the bridge's lease to end")
            link("up")
            recognises()
            ros.says("mdl_learner: tokens", "tokens are arriving")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
