"""Start, stop and solve: a thread that works the session, while its caller stays free to halt it."""

import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from typing import Any, NamedTuple

from cospal_agent.agent.goals import Solution
from cospal_agent.games.choice import read_goal, title
from cospal_agent.games.sorter.board import Board
from cospal_agent.games.table import TableGame
from cospal_agent.running.account import Account
from cospal_agent.running.machine import OwnMachine
from cospal_agent.running.session import Session
from cospal_agent.solving import Solver, has_goal
from cospal_agent.world import BoardReset, Halted, Interrupted, NeedsOperator, Rehearses
from lab_common.errors import InputError, describe
from lab_common.health import Health, Level

HALT_PERIOD = 0.05  # seconds between halts, until the thread has let go of the arm
CLOSING_TIME = 8.0  # seconds to wait for that at the end


class Activity(StrEnum):
    IDLE = "idle"
    REHEARSING = "rehearsing"
    EXPLORING = "exploring"
    SOLVING = "solving"
    STOPPING = "stopping"
    STOPPED = "stopped"
    LEARNED = "learned"
    SOLVED = "solved"
    STUCK = "stuck"
    PAUSED = "paused"
    FAULT = "fault"


LEVELS = {Activity.STUCK: Level.WARN, Activity.PAUSED: Level.WARN, Activity.FAULT: Level.ERROR}
AWAITING_OPERATOR = (Activity.PAUSED, Activity.FAULT)


class Status(NamedTuple):
    state: Activity
    message: str


EXPLORING, SOLVING = Status(Activity.EXPLORING, "exploring"), Status(Activity.SOLVING, "solving")

Job = Callable[[], Status]


class Reply(NamedTuple):
    success: bool
    message: str


class Controller:
    """Every public method returns at once, and all are called from one thread.

    With `hardware`, nothing moves until `start`: at first, and after each pause or fault. `period` is the
    least time between attempts, in seconds. A `goal` replaces the game's own.
    """

    def __init__(
        self,
        session: Session,
        hardware: bool,
        period: float = 0,
        max_attempts: int = 0,
        goal: str = "",
    ) -> None:
        self._session, self._game, self._goal = session, session.game, goal
        self._world = self._game.table if isinstance(self._game, TableGame) else OwnMachine(self._game)
        self.account = Account(session)
        self._period, self._max_attempts = period, max_attempts
        self._hardware = self._needs_start = hardware
        self._obstacle: Status | None = None
        self._lock = threading.Lock()  # over what both threads change: the jobs, the worker and the status
        self._next_job: Job | None = None
        self._paused_job: Job | None = None
        self._worker: threading.Thread | None = None
        self._world_started = False  # by the present worker
        self._stop = threading.Event()
        self._board: Board | None = None
        self.solution: Solution | None = None
        resumed = f"resumed {session.tally.attempts} trials; " if session.tally.attempts else ""
        self.status = Status(Activity.IDLE, f"{resumed}waiting for start")

    def start(self) -> Reply:
        """Explore, or take up a solve or a rehearsal that a pause or a fault broke off."""
        if self._paused_job == self._rehearse:
            return self.rehearse()
        if self._paused_job == self._solve:
            return self._ask(self._solve, SOLVING, is_start=True)
        return self._ask(self._explore, EXPLORING, is_start=True)

    def rehearse(self) -> Reply:
        """Have an arm go over the board and touch nothing. It needs no `start`, and does not count as one."""
        if not isinstance(self._world, Rehearses):
            return Reply(False, "only an arm can rehearse")
        if self._worker:
            return Reply(False, f"still {self.status.state}: wait, or stop it")
        reply = self._ask(self._rehearse, Status(Activity.REHEARSING, "rehearsing"), is_start=True)
        self._needs_start = True
        return reply

    def solve(self) -> Reply:
        if not self._session.theory.rules:
            return Reply(False, "no rule is known yet: start it, to explore")
        if not self._goal and not has_goal(self._game):
            return Reply(False, "this game has no goal of its own: give the node the parameter goal")
        return self._ask(self._solve, SOLVING)

    def reshuffle(self) -> Reply:
        if self._worker:
            return Reply(False, f"still {self.status.state}: wait, or stop it")
        return self._ask(self._reshuffle, Status(Activity.EXPLORING, "reshuffling"))

    def stop(self) -> Reply:
        with self._lock:
            self._stop.set()
            self._next_job = self._paused_job = None
            if self._worker:
                self.status = Status(Activity.STOPPING, "stopping")
        self._world.halt()
        return Reply(True, "halted")

    def forbid(self, reason: str | None) -> None:
        """Stop, and refuse to move until this is called with None, and then `start`."""
        self._obstacle = Status(Activity.FAULT, reason) if reason else None
        if reason:
            self._needs_start = True
            self.stop()

    def tick(self) -> None:
        """Call often. It repeats a halt, which the world forgets if it was just then being started."""
        if self._worker and self._stop.is_set():
            self._world.halt()

    def close(self) -> None:
        self.stop()
        deadline = time.monotonic() + CLOSING_TIME
        while (worker := self._worker) and time.monotonic() < deadline:
            self.tick()
            worker.join(HALT_PERIOD)
        self._world.close()

    def board(self) -> Board | None:
        """The board, or None if it cannot be seen. While a piece is in the air, the board before that."""
        try:
            self._board = self._world.board
        except Interrupted:
            if not self._worker:
                self._board = None
        return self._board

    def health(self) -> list[Health]:
        state, message = self._obstacle or self.status
        tally = self._session.tally._asdict()
        del tally["recent"]
        values = {"state": state, **tally, "rules": len(self._session.theory.rules)}
        skipped = [Health("log", Level.WARN, "; ".join(notes)) for notes in [self._session.notes] if notes]
        return [Health("", LEVELS.get(state, Level.OK), message, values), *skipped, *self._world.health()]

    def progress(self) -> dict[str, Any]:
        state, message = self._obstacle or self.status
        solution, tally = self.solution, self._session.tally
        return {
            "state": state,
            "message": message,
            "game": title(self._game),
            "strategy": self._session.strategy,
            **tally._asdict(),
            "recent": [attempt._asdict() for attempt in tally.recent],
            **self.account.progress(),
            "solution": solution.to_json() if solution else None,
        }

    def _ask(self, job: Job, status: Status, is_start: bool = False) -> Reply:
        """Begin the job; if another is under way, after the present attempt."""
        if self._obstacle:
            return Reply(False, self._obstacle.message)
        with self._lock:
            if self._needs_start and not is_start:
                return Reply(False, "hardware does not move before start has been given")
            if self.status.state in (Activity.STOPPING, Activity.REHEARSING):
                return Reply(False, f"still {self.status.state}: try again")
            if self.status == status:
                return Reply(True, f"already {status.message}")
            self._stop.clear()
            self._needs_start = False
            self._paused_job, self.status, self.solution = None, status, None
            if self._worker:
                self._next_job = job
            else:
                self._worker = threading.Thread(target=self._work, args=[job], name="agent", daemon=True)
                self._worker.start()
        return Reply(True, status.message)

    # The rest runs in the worker thread.

    def _work(self, job: Job) -> None:
        self._world_started = False
        while True:
            status = self._run(job)
            with self._lock:
                following, self._next_job = self._next_job, None
                if status.state in AWAITING_OPERATOR:
                    # A request from before a fault is no leave to move after it.
                    self._paused_job, self._needs_start, following = job, self._hardware, None
                if not following:
                    self._worker, self.status = None, status
                    return
            job = following

    def _run(self, job: Job) -> Status:
        try:
            self._pause(0)
            self._session.check_log()
            # Started again, the world would lift a hold that came after the job was asked for.
            if not self._world_started and job != self._rehearse:
                self._world.start()
                self._world_started = True
            self._pause(0)
            try:
                return job()
            finally:
                self.account.update()
        except Halted:
            return Status(Activity.STOPPED, "stopped; start it again to explore, or solve")
        except NeedsOperator as error:
            return Status(Activity.PAUSED, str(error))
        except Interrupted as error:
            return Status(Activity.FAULT, str(error))
        except (InputError, OSError) as error:
            return Status(Activity.FAULT, f"{describe(error)}; mend that, then start it again")
        except Exception as error:  # a thread that died unseen would leave the node saying "exploring"
            self._world.halt()
            traceback.print_exc()
            return Status(Activity.FAULT, f"internal error: {error!r}")

    def _pause(self, seconds: float) -> None:
        """Between attempts: give way to a stop, or to another job."""
        began = time.monotonic()
        self.account.update(hurried=True)
        if self._stop.wait(max(began + seconds - time.monotonic(), 0)) or self._next_job:
            raise Halted

    def _check(self) -> None:
        if self._stop.is_set():
            raise Halted

    def _explore(self) -> Status:
        session = self._session
        first = session.tally.attempts
        while True:
            began = time.monotonic()
            with suppress(BoardReset):
                session.step()
            if session.finished:
                return Status(
                    Activity.LEARNED, f"nothing left to test after {session.tally.attempts} attempts"
                )
            if 0 < self._max_attempts <= session.tally.attempts - first:
                return Status(
                    Activity.STOPPED, f"made max_attempts ({self._max_attempts}); start it again for more"
                )
            self._pause(began + self._period - time.monotonic())

    def _solve(self) -> Status:
        solver = Solver(
            self._session, read_goal([self._goal], self._game) if self._goal else None, self._check
        )
        for _ in solver:
            self._pause(self._period)
        self.solution = solver.solution()
        return Status(Activity.SOLVED if self.solution.complete else Activity.STUCK, str(self.solution))

    def _rehearse(self) -> Status:
        assert isinstance(self._world, Rehearses)
        self._world.rehearse()
        return Status(Activity.IDLE, "rehearsed; waiting for start")

    def _reshuffle(self) -> Status:
        with suppress(BoardReset):
            self._game.reshuffle()
        return Status(Activity.IDLE, "reshuffled")
