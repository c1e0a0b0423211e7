"""Two behaviours that are easy to tell apart, and a learner node to teach them to."""

import json

import numpy as np

from lab_common.room import Room
from mdl_learner import recognition
from mdl_learner.live.requests import Requests
from mdl_learner.recordings import Window, read
from sensor_bridge.simulation.recording import record

ROUTES = {"circling": [0, 1, 3, 2], "pacing": [6, 14], "crossing": [5, 1, 0, 4]}


def tokens_of(behaviour, readings=100, seed=0):
    stays = np.random.default_rng(seed).integers(3, 8, readings)
    return np.resize(ROUTES[behaviour], readings).repeat(stays)[:readings].tolist()


def save_model(path, *behaviours, room=None):
    windows = [Window(np.array(tokens_of(name, 300), np.int32), name, name) for name in behaviours]
    recognition.learn(windows, room or Room()).save(path)
    return path


def stored(path):
    return [(window.label, window.symbols.tolist()) for window in read(path).windows]


def teach(learner, behaviour, tokens=None):
    learner.recorder.label(behaviour)
    for token in tokens or tokens_of(behaviour):
        learner.token(token, 0)
    learner.recorder.label("")


def drive(learner, behaviour, seed, labelled=False):
    """A minute of the simulated robots; returns the last answer."""
    (run,) = record(learner.room, [(behaviour, 300)], seed)
    learner.recorder.label(behaviour if labelled else "")
    for token, positions in zip(run.tokens.tolist(), run.positions, strict=True):
        learner.positions(positions.ravel().tolist())
        learner.token(token, 0)
    learner.recorder.label("")
    return learner.verdicts()[-1].behaviour


def answer(learner, tokens):
    for token in tokens:
        learner.token(token, 0)
    return learner.verdicts()[-1]


def learn(learner):
    learner.trainer.start()
    learner.poll()
    return learner.trainer.message


def ask(learner, action, success=True, **arguments):
    """A request's data, or else its message."""
    reply = Requests(learner).answer(json.dumps({"action": action, **arguments}))
    assert reply["success"] == success, reply["message"]
    learner.poll()
    return reply["data"] or reply["message"]


class Lab:
    """The test's end of the learner's topics."""

    def __init__(self, ros, start=True, **parameters):
        from diagnostic_msgs.msg import DiagnosticArray
        from std_msgs.msg import Float64MultiArray, Int32, String

        from lab_common.node import LATCHED, STREAM

        self.ros, self._number, self._text = ros, Int32, String
        self.store, self.model = ros.folder / "windows.jsonl", ros.folder / "model.json"
        self._parameters = {"windows": self.store, "model": self.model, "token_timeout": 600, **parameters}
        self.current = ros.listen(String, "behaviour/current")
        self.scores = ros.listen(DiagnosticArray, "behaviour/scores")
        self._states = {
            name: ros.listen(String, f"mdl_learner/{name}", LATCHED) for name in ("windows", "model")
        }
        self.tokens = ros.node.create_publisher(Int32, "room/token", STREAM)
        self._positions = ros.node.create_publisher(Float64MultiArray, "room/positions", STREAM)
        self.events = ros.listen(DiagnosticArray, "behaviour/events")
        self.labels = ros.node.create_publisher(String, "behaviour/label", STREAM)
        if start:
            self.start()

    def start(self):
        """Start the node, and wait until messages pass both ways."""
        for messages in self._states.values():
            messages.clear()
        self.process = self.ros.start("mdl_learner", self._parameters)
        self.ros.wait(lambda: all(self._states.values()), "the learner's state")
        self.ros.wait(lambda: self._positions.get_subscription_count(), "a listener to the positions")
        self._repeat(lambda: self.tokens.publish(self._number(data=-1)), self._answered())
        self._repeat(
            lambda: self.labels.publish(self._text(data="hello")), lambda: self.state("windows")["open"]
        )
        self.label("")
        self.ros.spin(0.1)
        self.current.clear()
        self.scores.clear()

    def state(self, name):
        return json.loads(self._states[name][-1].data)

    def label(self, text):
        self.labels.publish(self._text(data=text))
        self.ros.wait(lambda: self.state("windows")["open"] == (text or None), f"the label {text!r}")

    def send(self, tokens, positions=None):
        """Publish tokens, and return the learner's answer to each."""
        before, scored = len(self.current), len(self.scores)
        for index, token in enumerate(tokens):
            if positions is not None:
                self._positions.publish(self._positions.msg_type(data=positions[index].ravel().tolist()))
            self.tokens.publish(self._number(data=int(token)))
        self.ros.wait(
            lambda: min(len(self.current) - before, len(self.scores) - scored) >= len(tokens), "answers"
        )
        return [message.data for message in self.current[before:]]

    def teach(self, behaviour, seed=0):
        self.label(behaviour)
        self.send(tokens_of(behaviour, seed=seed))
        self.label("")

    def learn(self):
        return self.ros.trigger("mdl_learner/learn")

    def why_unknown(self):
        assert self.current[-1].data == self.scores[-1].status[-1].name == "unknown"
        return self.scores[-1].status[-1].message

    def _answered(self):
        current, scores = len(self.current), len(self.scores)
        return lambda: len(self.current) > current and len(self.scores) > scores

    def _repeat(self, action, condition):
        def attempt():
            action()
            self.ros.spin(0.05)
            return condition()

        self.ros.wait(attempt, "the learner to listen")
