"""The learner node under a day of tokens, its latency, and its idle CPU: `python -m benchmarks.soak`.

The simulated room writes sightings to pseudo-terminals, and the real sensor_bridge and mdl_learner run as
processes at many times their usual rate. On a machine too slow for that rate, the source is paused until the
learner has caught up. `--hours 0` gives only the latency and the idle CPU.
"""

import argparse
import os
import signal
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
from std_msgs.msg import Int32, String
from std_srvs.srv import Trigger

from benchmarks.common import LAB, print_table, run
from lab_common.loopback import private_network
from lab_common.node import LATCHED, STREAM, Polled
from lab_common.room import GAP, Room
from mdl_learner.recordings import RATE, read
from sensor_bridge.simulation.behaviours import USUAL
from sensor_bridge.simulation.recording import record
from test.ros_harness import Harness

HOUR = round(3600 * RATE)  # tokens
MAX_BACKLOG = 800  # tokens
LEARN_HOURS = 6


def start_learner(ros, model):
    parameters = {"model": model, "windows": ros.folder / "windows.jsonl", "token_timeout": 600}
    learner = ros.start("mdl_learner", parameters)
    ros.says("mdl_learner: model", "loaded")
    return learner


def cpu_share(ros, process, seconds):
    before = sum(process.cpu_times()[:2])
    ros.spin(seconds)
    return (sum(process.cpu_times()[:2]) - before) / seconds


def latency(ros, model):
    """From publishing a token to receiving its behaviour in another process, at 5 Hz."""
    answers = []
    ros.node.create_subscription(
        String, "behaviour/current", lambda _: answers.append(time.perf_counter()), STREAM
    )
    learner = start_learner(ros, model)
    process = psutil.Process(learner.pid)
    tokens = ros.publisher(Int32, "room/token")
    ros.publisher(String, "behaviour/label").publish(String(data=USUAL[0]))
    ros.spin(1)
    yield "CPU with no tokens", f"{cpu_share(ros, process, 10):.1%} of a core"
    (stretch,) = record(Room(), [(USUAL[0], 150)], seed=5)
    delays, before, began = [], sum(process.cpu_times()[:2]), time.monotonic()
    for count, token in enumerate(stretch.tokens.tolist()):
        sent = time.perf_counter()
        tokens.publish(Int32(data=token))
        ros.wait(lambda count=count: len(answers) > count)
        delays.append(1000 * (answers[count] - sent))
        ros.spin(1 / RATE)
    share = (sum(process.cpu_times()[:2]) - before) / (time.monotonic() - began)
    yield "CPU at 5 Hz, recording and recognising", f"{share:.1%} of a core"
    yield "Token to behaviour, median", f"{statistics.median(delays):.1f} ms"
    yield "Token to behaviour, 95th percentile", f"{statistics.quantiles(delays, n=20)[-1]:.1f} ms"
    learner.stop()


class Tally:
    """Counts a topic's messages, in bulk, so that the benchmark leaves the CPU to the nodes."""

    def __init__(self, ros, kind, topic):
        self._kind, self._values = kind, Counter()
        self._subscription = ros.node.create_subscription(kind, topic, print, STREAM, callback_group=Polled())

    def values(self):
        while taken := self._subscription.handle.take_message(self._kind, False):
            self._values[taken[0].data] += 1
        return self._values


def soak(ros, model, hours, speed):
    """Everything is labelled and stored, and Learn is called every few hours, while tokens go on."""
    learner = start_learner(ros, model)
    tokens, answers = Tally(ros, Int32, "room/token"), Tally(ros, String, "behaviour/current")
    labels = ros.publisher(String, "behaviour/label")
    labels.publish(String(data=USUAL[0]))
    ros.spin(2)
    ros.node.create_subscription(String, "simulated_room/behaviour", labels.publish, LATCHED)
    ports = {f"sensor_{n}.port": ros.folder / f"sensor_{n}" for n in (1, 2)}
    room = ros.start("sensor_bridge.simulation", {"folder": ros.folder, "speed": speed})
    bridge = ros.start("sensor_bridge", {"rate": RATE * speed, **ports})
    learn = ros.node.create_client(Trigger, "mdl_learner/learn")

    def backlog():
        ros.spin(0.05)
        return tokens.values().total() - answers.values().total()

    began, replies = time.monotonic(), []
    memory = {learner: [], bridge: []}
    for hour in range(1, hours + 1):
        while tokens.values().total() < hour * HOUR:
            if backlog() > MAX_BACKLOG:
                with paused(room, bridge):
                    ros.wait(lambda: backlog() < MAX_BACKLOG / 4, "the learner to catch up")
        for process, sizes in memory.items():
            sizes.append(psutil.Process(process.pid).memory_info().rss / 2**20)
        if hour % LEARN_HOURS == 1:
            replies.append(learn.call_async(Trigger.Request()))
        print(f"hour {hour}: {memory[learner][-1]:.1f} and {memory[bridge][-1]:.1f} MB", file=sys.stderr)
    seconds = time.monotonic() - began
    bridge.stop()
    room.stop()
    ros.wait(replies[-1].done, "the last Learn", timeout=600)
    with suppress(AssertionError):  # tokens that were lost are never answered
        ros.wait(lambda: backlog() <= 0, timeout=20)
    ros.spin(3)
    learner.stop()

    sent = tokens.values().total()
    counts = {value.key: int(value.value) for value in ros.health["mdl_learner: tokens"].values}
    stored = sum(len(window.symbols) for window in read(ros.folder / "windows.jsonl").windows)
    yield "Tokens from the bridge", f"{sent:,} ({sent / HOUR:.1f} hours) in {seconds:.0f} s"
    yield "Received by the learner", f"{counts['received']:,}; missing from the sequence: {counts['lost']}"
    yield "Answers on `behaviour/current`", f"{answers.values().total():,}"
    yield "Readings stored", f"{stored:,} of the {sent - tokens.values()[GAP]:,} that were not -1"
    yield "Learn", f"{sum(reply.result().success for reply in replies)} of {len(replies)} succeeded"
    marks = sorted({min(2, hours), (hours + 1) // 2, hours})
    for name, process in (("mdl_learner", learner), ("sensor_bridge", bridge)):
        sizes = ", ".join(f"{memory[process][hour - 1]:.1f}" for hour in marks)
        yield f"Memory of {name} after {', '.join(map(str, marks))} hours", f"{sizes} MB"


@contextmanager
def paused(*processes):
    for process in processes:
        process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        for process in processes:
            process.send_signal(signal.SIGCONT)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, default=24, help="hours of tokens in the soak")
    parser.add_argument("--speed", type=float, default=100.0, help="times real time")
    arguments = parser.parse_args()
    os.environ.update(private_network(), OPENBLAS_NUM_THREADS="1")
    with tempfile.TemporaryDirectory() as scratch:
        data, model = Path(scratch, "run.tsv"), Path(scratch, "model.json")
        run(*LAB, "simulate", "-o", data)
        run(*LAB, "learn", data, "-o", model)
        with closing(Harness(Path(tempfile.mkdtemp(dir=scratch)))) as ros:
            print_table(("The learner node", "Measured"), latency(ros, model))
        if arguments.hours:
            with closing(Harness(Path(tempfile.mkdtemp(dir=scratch)))) as ros:
                print_table(("Soak", "Measured"), soak(ros, model, arguments.hours, arguments.speed))


if __name__ == "__main__":
    main()
