"""The real node, as a process, over real topics."""

import json
import resource
import signal
from dataclasses import asdict

import numpy as np
import psutil
import pytest

from lab_common.room import Room
from mdl_learner.recognition import Model
from mdl_learner.recordings import read
from test.learner.helpers import Lab, save_model, stored, tokens_of

pytest.importorskip("rclpy")
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Int32, String
from std_srvs.srv import Trigger

from lab_common.node import LATCHED, json_message

BEST_EFFORT = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)


def begin_learning(lab):
    """Ask to learn, and return the pending reply with the learning process, halted."""
    client = lab.ros.node.create_client(Trigger, "mdl_learner/learn")
    lab.ros.wait(client.service_is_ready)
    reply = client.call_async(Trigger.Request())
    lab.ros.wait(lambda: lab.state("model")["learning"])
    (child,) = psutil.Process(lab.process.pid).children()
    child.suspend()
    return reply, child


def test_label_learn_recognise_and_restart(ros, cli):
    lab = Lab(ros)
    assert lab.send([0]) == ["unknown"]
    assert "no model yet" in lab.why_unknown()
    assert "no labelled windows" in lab.learn().message
    for seed in range(2):
        lab.teach("circling", seed)
        lab.teach("pacing", seed)
    lab.teach("crossing")
    windows = lab.state("windows")
    assert windows["minutes"] == {"circling": 0.667, "pacing": 0.667, "crossing": 0.333}
    discard = ros.publisher(Int32, "mdl_learner/discard")
    discard.publish(Int32(data=windows["windows"][-1]["id"]))
    ros.wait(lambda: lab.state("windows")["count"] == 4)

    reply, child = begin_learning(lab)
    assert lab.send([0] * 20) == ["unknown"] * 20  # learning stalls nothing
    assert "already learning" in lab.learn().message
    child.resume()
    ros.wait(reply.done)
    assert reply.result().success, reply.result().message
    ros.wait(lambda: not lab.state("model")["learning"])
    assert (sorted(lab.state("model")["behaviours"]), lab.state("model")["accuracy"]) == (
        ["circling", "pacing"],
        1,
    )

    assert lab.send(tokens_of("pacing", seed=7))[-1] == "pacing"
    scores = {
        status.name: {v.key: float(v.value) for v in status.values[:2]} for status in lab.scores[-1].status
    }
    assert scores["pacing"]["probability"] > 0.9
    assert scores["pacing"]["bits"] < scores["circling"]["bits"]
    lab.process.stop(signal.SIGTERM)

    lab.start()
    assert lab.send(tokens_of("circling", seed=8))[-1] == "circling"
    assert lab.state("windows")["count"] == 4
    cli("learn", lab.store, "-o", "offline.json")
    assert Model.load(ros.folder / "offline.json").readings == Model.load(lab.model).readings
    lab.process.stop()


def test_kill_9_while_labelling_or_learning_loses_nothing(ros):
    save_model(ros.folder / "model.json", "crossing")
    lab = Lab(ros)
    given = lab.model.read_bytes()
    lab.teach("pacing")
    lab.label("circling")
    lab.send(tokens_of("circling"))
    _, child = begin_learning(lab)
    lab.process.kill()
    lab.process.wait()
    child.resume()
    ros.wait(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
    assert lab.model.read_bytes() == given
    assert stored(lab.store) == [("pacing", tokens_of("pacing")), ("circling", tokens_of("circling"))]

    lab.start()
    lab.send([0] * 5)  # the label did not outlive the node
    assert lab.state("windows")["minutes"] == {"pacing": 0.333, "circling": 0.333}
    assert lab.learn().success
    assert sorted(Model.load(lab.model).behaviours) == ["circling", "crossing", "pacing"]


def test_a_full_disk_is_named_and_loses_nothing(ros):
    save_model(ros.folder / "model.json", "pacing", "circling")
    lab = Lab(ros)
    given, tokens = lab.model.read_bytes(), tokens_of("circling", 1000)
    lab.label("circling")
    lab.send(tokens[:500])
    unlimited = resource.prlimit(lab.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(lab.process.pid, resource.RLIMIT_FSIZE, (lab.store.stat().st_size + 99, unlimited[1]))
    assert lab.send(tokens[500:])[-1] == "circling"
    ros.says("mdl_learner: windows", "windows.jsonl: File too large")
    assert "File too large" in lab.learn().message
    assert lab.model.read_bytes() == given
    resource.prlimit(lab.process.pid, resource.RLIMIT_FSIZE, unlimited)
    ros.says("mdl_learner: windows", "recording 'circling'")
    assert stored(lab.store) == [("circling", tokens)]


def test_no_stale_result_when_tokens_stop_go_out_of_range_or_are_another_rooms(ros):
    save_model(ros.folder / "model.json", "pacing", "circling")
    lab = Lab(ros, token_timeout=0.5)
    assert "pacing" in lab.send(tokens_of("pacing"))
    ros.says("mdl_learner: tokens", "tokens have stopped")
    ros.wait(lambda: lab.current[-1].data == lab.scores[-1].status[-1].name == "unknown")
    assert "tokens have stopped" in lab.why_unknown()

    assert lab.send([*tokens_of("pacing"), 16])[99:101] == ["pacing", "unknown"]
    assert any("token 16 is out of range" in scores.status[-1].message for scores in lab.scores[-2:])

    ros.publisher(String, "room/layout", LATCHED).publish(json_message(asdict(Room(columns=3))))
    ros.says("mdl_learner: tokens", "the tokens are from a 4 x 3 m room of 3 x 2 sections")
    assert set(lab.send(tokens_of("pacing"))) == {"unknown"}


def test_best_effort_publishers_are_heard_and_reliable_ones_once_and_whole(ros):
    lab = Lab(ros)
    labels = ros.publisher(String, "behaviour/label", BEST_EFFORT)
    tokens = ros.publisher(Int32, "room/token", BEST_EFFORT)
    ros.wait(lambda: labels.publish(String(data="pacing")) or lab.state("windows")["open"])
    ros.wait(lambda: tokens.publish(Int32(data=2)) or lab.current)
    lab.label("")
    lab.label("circling")
    lab.send([-1])
    burst, positions = tokens_of("circling", 1500), np.arange(6000.0).reshape(-1, 2, 2)
    lab.send(burst, positions)
    ros.wait(lambda: lab.state("windows")["windows"][-1]["readings"] >= len(burst))
    lab.process.stop()
    assert stored(lab.store)[0][0] == "pacing"
    assert [token for label, window in stored(lab.store) if label == "circling" for token in window] == burst
    kept = read(lab.store).windows[-1].positions  # only the very first token may outrun its positions
    assert np.array_equal(kept[1 - len(burst) :], positions[1:])


def test_labels_keep_their_place_among_tokens_that_queue_up(ros):
    lab = Lab(ros)
    for behaviour in ("pacing", "circling", "crossing"):
        lab.labels.publish(String(data=behaviour))
        ros.spin(0.02)
        for token in tokens_of(behaviour, 400):  # far faster than the learner answers
            lab.tokens.publish(Int32(data=token))
        ros.spin(0.02)
    ros.wait(lambda: len(lab.current) >= 1200)
    assert stored(lab.store) == [(name, tokens_of(name, 400)) for name in ("pacing", "circling", "crossing")]


def test_a_looping_bag_with_a_clock_joins_no_laps_and_mislabels_nothing(ros):
    """As `ros2 bag play --clock --loop` plays a bag that starts unlabelled and ends with a label open."""
    save_model(ros.folder / "model.json", "pacing", "crossing")
    lab = Lab(ros, use_sim_time=True)
    clock = ros.publisher(Clock, "/clock", BEST_EFFORT)

    def tick(seconds):
        message = Clock()
        message.clock.sec = seconds
        for _ in range(3):
            clock.publish(message)
            ros.spin(0.05)

    for _ in range(2):
        tick(100)
        lab.send(tokens_of("crossing", 20))
        lab.label("pacing")
        lab.send(tokens_of("pacing"))
        tick(124)
    assert stored(lab.store) == [("pacing", tokens_of("pacing"))] * 2
    assert {event.header.stamp.sec for event in lab.events} <= set(range(70, 125))  # in simulated time
    assert ("pacing", "started") in [(s.name, s.message) for event in lab.events for s in event.status]
    status = ros.says("mdl_learner: tokens", "time jumped back on /clock")
    assert {value.key: value.value for value in status.values}["time_jumps"] == "1"


def test_a_bad_parameter_ends_the_node_with_its_name(ros):
    process = ros.start("mdl_learner", {"method": "magic"})
    assert process.wait(60) == 2
    assert "method: Input should be 'weighted' or 'paper'" in process.output


def test_a_damaged_model_is_named_and_the_node_runs_on(ros):
    (ros.folder / "model.json").write_text(json.dumps({"format": "other"})[:-3])
    lab = Lab(ros)
    lab.send([0])
    assert f"no usable model: {lab.model}" in lab.why_unknown()
    ros.says("mdl_learner: model", "no usable model")
