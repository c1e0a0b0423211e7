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
from contextlib import closing, suppress
from itertools import cycle
from pathlib import Path

import psutil
from std_msgs.msg import Float64MultiArray, Int32, String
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
SPEED = 100.0  # times real time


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
    tokens, positions = ros.publisher(Int32, "room/token"), ros.publisher(Float64MultiArray, "room/positions")
    ros.publisher(String, "behaviour/label").publish(String(data=USUAL[0]))
    ros.spin(1)
    yield "CPU with no tokens", f"{cpu_share(ros, process, 10):.1%} of a core"
    (stretch,) = record(Room(), [(USUAL[0], 150)], seed=5)
    delays, before, began = [], sum(process.cpu_times()[:2]), time.monotonic()
    for count, token in enumerate(stretch.tokens.tolist()):
        sent = time.perf_counter()
        positions.publish(Float64MultiArray(data=stretch.positions[count].ravel().tolist()))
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


class Bridge:
    """Tokens from the real sensor_bridge, which reads the simulated room through pseudo-terminals."""

    def __init__(self, ros, labels, heard):
        ros.node.create_subscription(String, "simulated_room/behaviour", labels.publish, LATCHED)
        ports = {f"sensor_{n}.port": ros.folder / f"sensor_{n}" for n in (1, 2)}
        self.nodes = {"sensor_bridge": ros.start("sensor_bridge", {"rate": RATE * SPEED, **ports})}
        ros.wait(heard, "discovery")  # until the room starts, every token is -1
        self._room = ros.start("sensor_bridge.simulation", {"folder": ros.folder, "speed": SPEED})

    def pace(self, backlog):
        for process in (self._room, *self.nodes.values()):
            process.send_signal(signal.SIGSTOP if backlog > MAX_BACKLOG else signal.SIGCONT)

    def stop(self):
        self.pace(0)
        self.nodes["sensor_bridge"].stop()
        self._room.stop()


class Direct:
    """The simulated room's readings, published from here, a minute at a time."""

    def __init__(self, ros, labels, heard):
        self.nodes = {}
        self._labels, self._tokens = labels, ros.publisher(Int32, "room/token", subscribers=2)
        self._positions = ros.publisher(Float64MultiArray, "room/positions")
        self._minutes = enumerate(cycle(USUAL))
        ros.wait(lambda: self._tokens.publish(Int32(data=GAP)) or heard(), "discovery")

    def pace(self, backlog):
        if backlog <= MAX_BACKLOG:
            seed, behaviour = next(self._minutes)
            (stretch,) = record(Room(), [(behaviour, HOUR // 60)], seed=seed)
            self._labels.publish(String(data=behaviour))
            for token, at in zip(stretch.tokens.tolist(), stretch.positions, strict=True):
                self._positions.publish(Float64MultiArray(data=at.ravel().tolist()))
                self._tokens.publish(Int32(data=token))

    def stop(self):
        pass


def soak(ros, model, hours, source_kind):
    """Everything is labelled and stored, and Learn is called every few hours, while tokens go on."""
    learner = start_learner(ros, model)
    tokens, answers = Tally(ros, Int32, "room/token"), Tally(ros, String, "behaviour/current")
    learn = ros.node.create_client(Trigger, "mdl_learner/learn")
    labels = ros.publisher(String, "behaviour/label")
    ros.spin(2)
    labels.publish(String(data=USUAL[0]))
    source = source_kind(ros, labels, heard=lambda: tokens.values() and answers.values())
    nodes = {"mdl_learner": learner, **source.nodes}
    head_start = tokens.values().total() - answers.values().total()  # one of us found the source first

    def backlog():
        ros.spin(0.05)
        return tokens.values().total() - answers.values().total() - head_start

    began, replies = time.monotonic(), []
    memory = {name: [] for name in nodes}
    try:
        for hour in range(1, hours + 1):
            while tokens.values().total() < hour * HOUR:
                if any(process.poll() is not None for process in nodes.values()):
                    raise RuntimeError("\n".join(process.output for process in nodes.values()))
                source.pace(backlog())
            for name, process in nodes.items():
                memory[name].append(psutil.Process(process.pid).memory_info().rss / 2**20)
            if hour % LEARN_HOURS == 1:
                replies.append(learn.call_async(Trigger.Request()))
            print(f"hour {hour}: the learner holds {memory['mdl_learner'][-1]:.1f} MB", file=sys.stderr)
    finally:
        source.stop()
    seconds = time.monotonic() - began
    ros.wait(replies[-1].done, "the last Learn", timeout=600)
    with suppress(AssertionError):  # tokens that were lost are never answered
        ros.wait(lambda: backlog() <= 0, timeout=20)
    ros.spin(3)
    learner.stop()

    sent = tokens.values().total()
    counts = {value.key: int(value.value) for value in ros.health["mdl_learner: tokens"].values}
    stored = sum(len(window.symbols) for window in read(ros.folder / "windows.jsonl").windows)
    yield "Run", f"{sent / HOUR:.1f} hours of tokens in {seconds:.0f} s"
    yield (
        "Tokens received by the learner",
        f"{counts['received']:,}; missing from the sequence: {counts['lost']}",
    )
    yield "Answers on `behaviour/current`", f"{answers.values().total():,}"
    yield "Readings stored", f"{stored:,} of the {sent - tokens.values()[GAP]:,} published that were not -1"
    yield "Learn", f"{sum(reply.result().success for reply in replies)} of {len(replies)} succeeded"
    marks = sorted({min(2, hours), (hours + 1) // 2, hours})
    for name, sizes in memory.items():
        shown = ", ".join(f"{sizes[hour - 1]:.1f}" for hour in marks)
        yield f"Memory of {name} at hour {', '.join(map(str, marks))}", f"{shown} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, default=24, help="hours of tokens in the soak")
    parser.add_argument("--no-bridge", action="store_true", help="publish the tokens directly; much quicker")
    arguments = parser.parse_args()
    os.environ.update(private_network(), OPENBLAS_NUM_THREADS="1")
    with tempfile.TemporaryDirectory() as scratch:
        data, model = Path(scratch, "run.csv"), Path(scratch, "model.json")
        run(*LAB, "simulate", "-o", data)
        run(*LAB, "learn", data, "-o", model)
        with closing(Harness(Path(tempfile.mkdtemp(dir=scratch)))) as ros:
            print_table(("The learner node", "Measured"), latency(ros, model))
        if arguments.hours:
            source = Direct if arguments.no_bridge else Bridge
            with closing(Harness(Path(tempfile.mkdtemp(dir=scratch)))) as ros:
                print_table(("Soak", "Measured"), soak(ros, model, arguments.hours, source))


if __name__ == "__main__":
    main()
