"""The node as a process, in the grid world."""

import json
import resource
import signal
from pathlib import Path

import pytest

pytest.importorskip("rclpy")

from std_msgs.msg import String
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from cospal_agent.games.sorter.board import Board
from cospal_agent.running.trial_log import read_log
from lab_common.node import LATCHED
from test.games.examples import HOUSE, LAMPS
from test.sorter.truth import write_true_log

BOARD = Path(__file__).parents[2] / "config" / "board.yaml"


def watch(ros):
    """A function that waits for progress which meets a condition, and returns it."""
    messages = ros.listen(String, "cospal_agent/progress", LATCHED)

    def reaches(condition):
        ros.wait(lambda: messages and condition(json.loads(messages[-1].data)), "progress")
        return json.loads(messages[-1].data)

    return reaches


def test_solves_with_the_rules_in_its_log_and_shows_the_board(ros, tmp_path):
    node = ros.start("cospal_agent", {"board": BOARD, "rate": 0, "log": write_true_log(tmp_path / "t.jsonl")})
    reaches = watch(ros)
    assert "goes into an uncovered hole" in " ".join(reaches(lambda p: p["state"] == "idle")["sentences"])
    assert ros.trigger("cospal_agent/solve").success
    solved = reaches(lambda p: p["state"] in ("solved", "stuck"))
    assert [left["piece"] for left in solved["solution"]["left"]] == ["turned_square"]

    theories, boards = (ros.listen(String, f"cospal_agent/{name}", LATCHED) for name in ("theory", "board"))
    pictures = ros.listen(MarkerArray, "cospal_agent/markers", LATCHED)
    ros.wait(lambda: theories and boards and pictures, "the latched topics")
    assert solved["rules"][0]["prolog"] in theories[-1].data
    assert sum(piece.cell[2] == 0 for piece in Board.from_dict(json.loads(boards[-1].data)).pieces) == 4
    assert sum(marker.ns == "pieces" and marker.pose.position.z < 0 for marker in pictures[-1].markers) == 4
    node.stop()


def test_a_pddl_game_is_learned_published_and_solved(ros, ros_home, tmp_path):
    (tmp_path / "lamps.pddl").write_text(LAMPS)
    (tmp_path / "house.pddl").write_text(HOUSE)
    game = {
        "game": tmp_path / "lamps.pddl",
        "problem": tmp_path / "house.pddl",
        "goal": "lit hall; LIT(attic)",
    }
    ros.start("cospal_agent", {**game, "rate": 0, "autostart": True})
    reaches = watch(ros)
    learned = reaches(lambda p: p["state"] == "learned")
    log = ros_home / f"induction_lab{ros.namespace}/trials_grid_lamps.jsonl"
    assert len(read_log(log)) == learned["attempts"] == learned["recent"][-1]["number"]
    ros.says("cospal_agent", "nothing left to test")
    assert ros.trigger("cospal_agent/reshuffle").success
    reaches(lambda p: p["state"] == "idle")
    assert ros.trigger("cospal_agent/solve").success
    solved = reaches(lambda p: p["state"] in ("solved", "stuck"))
    assert solved["solution"] == {"complete": True, "moves": 3, "failed": 0}
    assert {"lit(hall)", "lit(attic)"} <= set(solved["facts"])
    domains = ros.listen(String, "cospal_agent/pddl", LATCHED)
    assert "(:action light" in ros.wait(lambda: domains, "the domain")[-1].data


def test_kill_9_while_exploring_loses_no_trial_and_a_restart_resumes(ros, tmp_path):
    log = tmp_path / "t.jsonl"
    node = ros.start("cospal_agent", {"log": log, "autostart": True, "rate": 100})
    reaches = watch(ros)
    told = reaches(lambda p: p["attempts"] >= 30 and p["rules"])
    node.kill()
    node.wait()
    kept = read_log(log)
    assert [(list(kept[a["number"] - 1].move), kept[a["number"] - 1].legal) for a in told["recent"]] == [
        (a["move"], a["legal"]) for a in told["recent"]
    ]

    node = ros.start("cospal_agent", {"log": log})
    resumed = reaches(lambda p: p["state"] == "idle")
    assert resumed["attempts"] == len(kept)
    assert resumed["rules"] and resumed["sentences"]
    assert [attempt["number"] for attempt in resumed["recent"]] == list(range(len(kept) - 19, len(kept) + 1))
    ros.trigger("cospal_agent/start")
    reaches(lambda p: p["attempts"] > len(kept))
    ros.trigger("cospal_agent/stop")
    stopped = reaches(lambda p: p["state"] == "stopped")
    node.stop()
    assert read_log(log)[: len(kept)] == kept
    assert len(read_log(log)) == stopped["attempts"]


def test_stop_wins_over_a_solve_that_waited_with_it(ros, tmp_path):
    node = ros.start(
        "cospal_agent", {"log": write_true_log(tmp_path / "t.jsonl"), "board": BOARD, "rate": 0.001}
    )
    reaches = watch(ros)
    clients = [ros.node.create_client(Trigger, f"cospal_agent/{name}") for name in ("solve", "stop")]
    ros.wait(lambda: all(client.service_is_ready() for client in clients), "the services")
    reaches(lambda p: p["state"] == "idle")
    node.send_signal(signal.SIGSTOP)
    replies = [client.call_async(Trigger.Request()) for client in clients]
    node.send_signal(signal.SIGCONT)
    ros.wait(lambda: all(reply.done() for reply in replies), "the replies")
    reaches(lambda p: p["state"] == "stopped")


def test_a_full_disk_stops_exploring_and_loses_no_trial(ros, tmp_path):
    log = tmp_path / "t.jsonl"
    node = ros.start("cospal_agent", {"log": log, "rate": 0, "max_attempts": 25})
    reaches = watch(ros)
    reaches(lambda p: p["state"] == "idle")
    unlimited = resource.prlimit(node.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(node.pid, resource.RLIMIT_FSIZE, (20_000, unlimited[1]))
    ros.trigger("cospal_agent/start")
    full = reaches(lambda p: p["state"] == "fault")
    assert "t.jsonl: File too large" in full["message"]
    assert len(read_log(log)) == full["attempts"] - 1  # the last one waits in memory

    resource.prlimit(node.pid, resource.RLIMIT_FSIZE, unlimited)
    ros.trigger("cospal_agent/start")
    assert (
        reaches(lambda p: p["state"] == "stopped")["attempts"] == len(read_log(log)) == full["attempts"] + 25
    )


def test_a_damaged_log_is_named_and_left_alone(ros, tmp_path):
    damaged = (Path(__file__).parents[1] / "samples" / "trials_v1.jsonl").read_text().replace("true", "#", 1)
    (tmp_path / "t.jsonl").write_text(damaged)
    node = ros.start("cospal_agent", {"log": tmp_path / "t.jsonl"})
    ros.wait(lambda: "t.jsonl: line 3 is damaged, and was skipped" in node.output)
    assert (tmp_path / "t.jsonl").read_text() == damaged
