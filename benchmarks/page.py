"""What the live page costs the lab: the token rate, the page node's CPU, and the time that Stop takes.

python -m benchmarks.page
"""

import asyncio
import os
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from itertools import pairwise
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import aiohttp
import psutil
from std_msgs.msg import Int32, String

from benchmarks.common import print_table
from lab_common.loopback import private_network
from lab_common.node import LATCHED, STREAM
from test.page.browser import chromium
from test.ros_harness import Harness

SECONDS = 12  # for each row


@contextmanager
def browser_on(url: str) -> Iterator[None]:
    with chromium() as browser:
        tab = browser.new_page()
        tab.goto(url)
        tab.locator("#lanes li").first.wait_for()
        yield


@contextmanager
def crowd_on(url: str, quick: int, stalled: int) -> Iterator[None]:
    """Clients that ask for every frame, and others that never read one."""
    done = threading.Event()

    async def watch(session: aiohttp.ClientSession, reads: bool) -> None:
        async with session.ws_connect(f"{url}api/view", origin=url[:-1]) as socket:
            while not done.is_set():
                await socket.send_str("next")
                await (socket.receive_str() if reads else asyncio.sleep(0.2))

    async def crowd() -> None:
        async with aiohttp.ClientSession() as session:
            await asyncio.gather(*(watch(session, number < quick) for number in range(quick + stalled)))

    thread = threading.Thread(target=asyncio.run, args=[crowd()])
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def stop_milliseconds(url: str) -> float:
    """From the request to the agent's reply."""
    opener = build_opener(ProxyHandler({}))
    start = time.perf_counter()
    with opener.open(Request(f"{url}api/stop", b"", {"Origin": url[:-1]})) as response:
        if b"true" not in response.read():
            raise RuntimeError("the agent did not take the stop")
    return 1000 * (time.perf_counter() - start)


def start_lab(ros: Harness) -> tuple[psutil.Process, str]:
    """The four nodes and the simulated room, with a learned model. Returns the page's process and address."""
    ros.start("sensor_bridge.simulation", {"folder": ros.folder})
    ros.start("sensor_bridge", {f"sensor_{n}.port": ros.folder / f"sensor_{n}" for n in (1, 2)})
    ros.start("mdl_learner")
    ros.start("cospal_agent")
    page = ros.start("induction_lab.page", {"port": 0})
    urls = ros.listen(String, "lab_page/url", LATCHED)
    ros.says("sensor_bridge", "every robot is in view")
    labels = ros.publisher(String, "behaviour/label")
    for label in (*"abcde", ""):
        labels.publish(String(data=label))
        ros.spin(0.6)
    ros.trigger("mdl_learner/learn")
    return psutil.Process(page.pid), ros.wait(lambda: urls)[0].data


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(private_network(), ROS_HOME=folder, OPENBLAS_NUM_THREADS="1")
        with closing(Harness(Path(folder))) as ros:
            measure(ros, *start_lab(ros))


def measure(ros: Harness, page: psutil.Process, url: str) -> None:
    arrivals: list[float] = []
    ros.node.create_subscription(Int32, "room/token", lambda _: arrivals.append(time.monotonic()), STREAM)

    def row(name: str, viewers: AbstractContextManager[None]) -> list[str]:
        with viewers:
            ros.spin(1)
            arrivals.clear()
            page.cpu_percent()
            ros.spin(SECONDS)
            cpu = page.cpu_percent()
            stop = statistics.median(stop_milliseconds(url) for _ in range(21))
        pauses = [after - before for before, after in pairwise(arrivals)]
        rate = 1 / statistics.mean(pauses)
        return [name, f"{rate:.2f} Hz", f"{1000 * max(pauses):.0f} ms", f"{cpu:.1f}%", f"{stop:.1f} ms"]

    cases = {
        "none": nullcontext(),
        "one, in Chromium": browser_on(url),
        "80, and 20 that never read": crowd_on(url, 80, 20),
    }
    header = ["Pages open", "Tokens", "Longest pause", "lab_page, of a core", "Stop, median"]
    print_table(header, (row(name, viewers) for name, viewers in cases.items()))


if __name__ == "__main__":
    main()
