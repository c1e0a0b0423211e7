"""Start, stop and faults, with a real agent in a grid world whose arm can hang or fail."""

import threading
import time
from contextlib import closing

import pytest

from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.grid_world import GridWorld
from cospal_agent.running import session as sessions
from cospal_agent.running.controller import Controller
from cospal_agent.running.session import Session
from cospal_agent.running.trial_log import TrialLog, read_log
from cospal_agent.world import BoardReset, Halted, HardwareFault, NeedsOperator
from lab_common.health import Level
from test.games.examples import Lamps


class Table(GridWorld):
    """Each attempt first runs the next of `events`."""

    def __init__(self):
        super().__init__()
        self.events, self.starts = [], 0
        self.halted, self.waiting = threading.Event(), threading.Event()

    def start(self):
        self.starts += 1
        self.halted.clear()

    def halt(self):
        self.halted.set()

    def attempt(self, move):
        event = self.events.pop(0) if self.events else None
        if isinstance(event, Exception):
            raise event
        if event:
            event()
        return super().attempt(move)

    def hang(self):
        self.waiting.set()
        assert self.halted.wait(30)
        raise Halted


@pytest.fixture
def rig(tmp_path):
    with closing(TrialLog(tmp_path / "t.jsonl", "table")) as log:
        table = Table()
        session = Session(SorterGame(table, turning=False), log=log)
        table.teach = lambda: session.attempt(min(table.legal_moves()))  # so that a rule is known
        with closing(Controller(session, hardware=True, max_attempts=5)) as controller:
            yield controller, table, lambda: len(read_log(log.path))


def settles(controller):
    deadline = time.monotonic() + 60
    while controller.status.state in ("exploring", "solving", "stopping"):
        assert time.monotonic() < deadline
        controller.tick()
        time.sleep(0.005)
    return controller.status


def test_hardware_waits_for_start_even_with_rules_from_a_log(rig, tmp_path):
    controller, table, _ = rig
    assert controller.solve() == (False, "no rule is known yet: start it, to explore")
    table.teach()
    table.teach()
    table = Table()
    restarted = Controller(
        Session(SorterGame(table, turning=False), earlier=read_log(tmp_path / "t.jsonl")), hardware=True
    )
    assert restarted.status == ("idle", "resumed 2 trials; waiting for start")
    assert (
        restarted.solve()
        == restarted.reshuffle()
        == (False, "hardware does not move before start has been given")
    )
    assert table.starts == 0


def test_stop_acts_mid_move_and_logs_no_outcome(rig):
    controller, table, logged = rig
    table.events = [None, None, table.hang]
    controller.start()
    assert table.waiting.wait(30)
    assert controller.start() == (True, "already exploring")
    controller.stop()
    assert settles(controller).state == "stopped"
    assert (logged(), table.starts) == (2, 1)
    controller.start()
    assert "max_attempts" in settles(controller).message
    assert logged() == controller.progress()["attempts"] == 7


def test_after_stop_only_a_new_call_moves_the_arm(rig):
    controller, table, logged = rig
    table.teach()
    table.events = [table.hang]
    controller.start()
    assert table.waiting.wait(30)
    assert controller.solve().success
    controller.stop()
    assert (settles(controller).state, logged(), table.starts) == ("stopped", 1, 1)
    assert controller.solve().success
    assert settles(controller).state in ("solved", "stuck")


def test_a_stop_while_the_world_is_starting_is_not_lost(rig):
    controller, table, logged = rig

    def start_slowly():
        table.waiting.set()
        table.halted.wait(30)
        table.halted.clear()
        table.hang()  # homing, say

    table.start = start_slowly
    controller.start()
    assert table.waiting.wait(30)
    controller.stop()
    assert (settles(controller).state, logged()) == ("stopped", 0)


@pytest.mark.parametrize(
    ("error", "state", "level"),
    [
        (HardwareFault("joint states are stale"), "fault", Level.ERROR),
        (NeedsOperator("star_1 is off the grid"), "paused", Level.WARN),
        (ZeroDivisionError("a bug"), "fault", Level.ERROR),
    ],
)
def test_a_fault_is_never_an_illegal_move(rig, error, state, level):
    controller, table, logged = rig
    table.events = [None, error]
    controller.start()
    assert settles(controller).state == state
    assert controller.health()[0].level == level
    assert str(error) in controller.health()[0].message
    assert logged() == controller.progress()["attempts"] == 1


def test_a_reset_board_is_passed_over(rig):
    controller, table, logged = rig
    table.events = [BoardReset()]
    controller.start()
    assert (settles(controller).state, logged()) == ("stopped", 5)


@pytest.mark.parametrize("fault", [False, True])
def test_solve_takes_over_after_the_present_attempt_unless_that_fails(rig, fault):
    controller, table, _ = rig
    asked = threading.Event()

    def slow():
        table.waiting.set()
        asked.wait(30)
        if fault:
            raise HardwareFault("stalled")

    table.teach()
    table.events = [slow]
    controller.start()
    assert table.waiting.wait(30)
    assert controller.solve().success
    asked.set()
    assert settles(controller).state in (["fault"] if fault else ["solved", "stuck"])
    assert table.starts == 1


@pytest.mark.parametrize(("error", "state"), [(NeedsOperator, "paused"), (HardwareFault, "fault")])
def test_only_start_takes_up_a_solve_that_was_broken_off(rig, error, state):
    controller, table, _ = rig
    table.teach()
    controller.start()
    settles(controller)

    def lost_piece():
        del table.start
        raise error("put star_1 back")

    table.start = lost_piece
    controller.solve()
    assert settles(controller) == (state, "put star_1 back")
    assert not controller.solve().success
    assert not controller.reshuffle().success
    assert controller.start() == (True, "solving")
    assert settles(controller).state in ("solved", "stuck")


def test_a_board_that_changes_while_the_agent_thinks_gives_no_trial(rig):
    controller, table, logged = rig

    def facts_then_a_hand():
        facts = table.board.facts()
        table.reshuffle()
        return facts

    table.facts = facts_then_a_hand
    controller.start()
    assert (settles(controller).state, logged()) == ("paused", 0)


def test_forbidding_halts_and_only_a_later_start_counts(rig):
    controller, table, _ = rig
    table.events = [table.hang]
    controller.start()
    assert table.waiting.wait(30)
    controller.forbid("a twin")
    settles(controller)
    assert controller.start() == (False, "a twin")
    assert controller.health()[0].level == Level.ERROR
    controller.forbid(None)
    assert not controller.reshuffle().success
    assert table.starts == 1
    assert controller.start().success


def test_a_game_with_no_table_makes_no_move_after_stop():
    class Slow(Lamps):
        def facts(self):
            if threading.current_thread() is not threading.main_thread():
                controller.stop()
            return super().facts()

    session = Session(game := Slow())
    session.attempt(("light", "Hall"))
    game.reshuffle()
    controller = Controller(session, hardware=False, goal="lit hall")
    assert controller.solve().success
    assert (settles(controller).state, game.lit) == ("stopped", [])


def test_a_full_log_stops_the_arm(rig, monkeypatch):
    controller, _, logged = rig
    monkeypatch.setattr(sessions, "MAX_TRIALS", 3)
    controller.start()
    assert "has reached the limit of 3 trials" in settles(controller).message
    assert logged() == 3
