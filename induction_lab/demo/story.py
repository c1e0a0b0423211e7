"""What the demo does: teach behaviours, classify live, then learn and solve the sorter."""

import json
import os
import tempfile
import textwrap
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random

from cospal_agent.games.sorter.board import ORIENTATIONS
from cospal_agent.games.sorter.random_boards import random_board
from induction_lab.demo.node import Operator
from induction_lab.demo.processes import Processes
from lab_common.loopback import private_network
from lab_common.room import Room

RATE = 5  # readings in a simulated second
MINUTE = 60 * RATE
SPEED = 50  # times real time
BEHAVIOURS = ("wall_following", "chasing", "avoiding", "patrolling", "random_walking")
MAX_ATTEMPTS = 1000  # under a minute at the node's rate; the agent mostly finishes sooner
ROOM_NODES = ("sensor_bridge.simulation", "sensor_bridge")


def tell(minutes: int, seed: int, page_port: int | None) -> None:
    """Run the demo. With a port for the live page, go on in real time until interrupted."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="induction_lab_")))
        os.environ.update(private_network(), ROS_HOME=str(folder))
        processes = stack.enter_context(closing(Processes(folder)))
        _say("Starting sensor_bridge, mdl_learner and cospal_agent on simulated hardware.")
        _start_room(processes, folder, SPEED, seed)
        processes.start("mdl_learner", {})
        board = _deal(folder / "board.yaml", seed)
        processes.start("cospal_agent", {"seed": seed, "board": board, "max_attempts": MAX_ATTEMPTS})
        operator = stack.enter_context(closing(Operator(processes.check)))
        if page_port is not None:
            processes.start("induction_lab.page", {"port": page_port})
            operator.wait(lambda: "lab_page/url" in operator.latest, "the live page")
            _say(f"Watch at {operator.latest['lab_page/url']}")
        operator.wait(lambda: operator.readings and "behaviour/current" in operator.latest, "the first token")
        operator.call("cospal_agent/start")
        _teach(operator, minutes)
        _classify(operator)
        processes.stop(*ROOM_NODES)
        _solve(operator)
        if page_port is not None:
            _start_room(processes, folder, 1, seed + 1)
            _linger(operator)


def _start_room(processes: Processes, folder: Path, speed: int, seed: int) -> None:
    simulation, bridge = ROOM_NODES
    processes.start(simulation, {"folder": folder, "speed": speed, "seed": seed})
    ports = {f"sensor_{n}.port": folder / f"sensor_{n}" for n in (1, 2)}
    processes.start(bridge, {"rate": RATE * speed, **ports})


def _deal(path: Path, seed: int) -> Path:
    """A board with a hole for each piece. Every other piece has to be turned to go in."""
    board = random_board(Random(seed), solvable=True)
    for piece in board.pieces[::2]:
        board = board.turned(piece.cell, (piece.orientation + 1) % ORIENTATIONS)
    path.write_text(json.dumps(board.to_dict()))
    return path


def _perform(operator: Operator, behaviour: str) -> None:
    operator.say("simulated_room/command", behaviour)
    operator.wait(lambda: operator.latest.get("simulated_room/behaviour") == behaviour, behaviour)


def _teach(operator: Operator, minutes: int) -> None:
    _say(f"\nLabelling {minutes} one-minute windows of each behaviour, at {SPEED} times real time:")
    for number in range(1, minutes + 1):
        for behaviour in BEHAVIOURS:
            _perform(operator, behaviour)
            operator.say("behaviour/label", behaviour)
            operator.wait_readings(MINUTE)
            operator.say("behaviour/label", "")
        _say(f"  round {number}: {', '.join(BEHAVIOURS)}")
    _say(f"mdl_learner/learn: {operator.call('mdl_learner/learn')}")


def _classify(operator: Operator) -> None:
    _say(f"\nLive, on runs that it has not seen:\n  {'time':>6}  token  {'truth':16}behaviour/current")
    first, right, shown = operator.readings, 0, 0
    for behaviour in BEHAVIOURS:
        _perform(operator, behaviour)
        for _ in range(4):
            operator.wait_readings(MINUTE // 3)
            current = operator.latest["behaviour/current"]
            seconds = (operator.readings - first) / RATE
            _say(f"  {seconds:4.0f} s  {Room().name(operator.token):5}  {behaviour:16}{current}")
            right += current == behaviour
            shown += 1
    _say(
        f"{right} of {shown} agree. Following a change takes some 20 s, and more teaching (--minutes) helps."
    )


def _solve(operator: Operator) -> None:
    _say("\nMeanwhile cospal_agent has been trying moves on a shape sorter, starting from no knowledge.")
    operator.wait(lambda: operator.agent.get("state") in ("learned", "stopped"), "the agent to explore")
    ending = "has nothing left to test" if operator.agent["state"] == "learned" else "stops"
    _say(f"After {operator.agent['attempts']} attempts it {ending}. Its rules:")
    for sentence in operator.agent["sentences"]:
        _say(textwrap.fill(sentence, 100, initial_indent="  - ", subsequent_indent="    "))
    operator.call("cospal_agent/reshuffle")
    operator.wait(lambda: operator.agent["state"] == "idle", "the pieces to be scattered")
    operator.call("cospal_agent/solve")
    operator.wait(lambda: operator.agent["state"] in ("solved", "stuck"), "the agent to solve the board")
    _say(f"cospal_agent/solve: {operator.agent['message']}")
    for left in operator.agent["solution"]["left"]:
        _say(f"  {left['piece']} stays out: {left['why']}")


def _linger(operator: Operator) -> None:
    _say(f"\nThe room now runs in real time: see {operator.latest['lab_page/url']}. Ctrl-C ends the demo.")
    truth = None
    while True:
        operator.spin()
        if truth != (truth := operator.latest["simulated_room/behaviour"]):
            hint = "" if truth in BEHAVIOURS else ", which the demo has not taught: add it on the page"
            _say(f"  the robots are {truth}{hint}")


def _say(text: str) -> None:
    print(text, flush=True)
