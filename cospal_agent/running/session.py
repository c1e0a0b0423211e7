"""An agent at work in a world: it resumes from earlier trials, logs new ones, and keeps count."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cospal_agent import Agent, Theory, Trial
from cospal_agent.games.sorter.board import ends, predicates
from cospal_agent.ilp.bias import EQUALS, indicator
from cospal_agent.ilp.task import read_bias
from cospal_agent.running.trial_log import MAX_TRIALS, Entry, TrialLog
from cospal_agent.world import Fact, Move, NeedsOperator, Table
from lab_common.errors import InputError

RECENT = 20


class Attempt(NamedTuple):
    number: int
    move: Move
    piece: str | None  # at the cell that was grasped
    legal: bool
    predicted: bool | None


class Tally(NamedTuple):
    """Replaced whole after each attempt, so that another thread can read it."""

    attempts: int = 0
    legal: int = 0
    surprises: int = 0  # outcomes that the theory got wrong, in this session
    since_surprise: int = 0
    recent: tuple[Attempt, ...] = ()

    def after(self, trial: Trial, piece: str | None) -> "Tally":
        surprise = trial.predicted is not None and trial.predicted != trial.legal
        attempt = Attempt(self.attempts + 1, trial.move, piece, trial.legal, trial.predicted)
        return Tally(
            attempt.number,
            self.legal + trial.legal,
            self.surprises + surprise,
            0 if surprise else self.since_surprise + 1,
            (*self.recent, attempt)[-RECENT:],
        )


def resumed_seed(seed: int, earlier: Sequence[Entry]) -> int:
    """With the seed that it began with, a resumed run would repeat its own boards and moves."""
    return seed + (len(earlier) << 32)


class Session:
    def __init__(
        self,
        world: Table,
        strategy: str = "curious",
        seed: int = 0,
        modes: Path | None = None,
        earlier: Sequence[Entry] = (),
        log: TrialLog | None = None,
    ) -> None:
        self.world, self.strategy, self._log = world, strategy, log
        self._watched = _Watched(world, log)
        self._agent = Agent(self._watched, strategy=strategy, seed=seed, modes=modes)
        if modes:
            _check_modes(modes)
        if earlier:
            self._agent.replay(Trial(e.move, e.legal, e.board.facts(), e.board.shape) for e in earlier)
        self.theory: Theory = self._agent.theory
        self.tally = Tally(len(earlier), sum(entry.legal for entry in earlier))

    @property
    def finished(self) -> bool:
        return bool(self._agent.finished)

    def step(self) -> None:
        """One attempt of the agent's choice."""
        self._count(self._agent.step)

    def attempt(self, move: Move) -> None:
        self._count(lambda: self._agent.attempt(move))

    def check_log(self) -> None:
        """Raise unless every trial so far is on disk, and the log can take another."""
        if self._log:
            self._log.flush()
            if self.tally.attempts >= MAX_TRIALS:
                raise InputError(f"{self._log.path}: has reached the limit of {MAX_TRIALS:,} trials")

    def _count(self, act: Callable[[], Trial]) -> None:
        self.check_log()
        trial = act()
        self.theory = self._agent.theory
        self.tally = self.tally.after(trial, self._watched.grasped)
        if self._log:
            self._log.flush()


def _check_modes(path: Path) -> None:
    """A sorter's facts are those of its Board, so a mode of any other predicate is a mistake."""
    known = predicates()
    for mode in read_bias(path).body:
        if mode.name != EQUALS and mode.predicate not in known:
            raise InputError(
                f"{path}: the sorter has no facts of {indicator(mode.predicate)}; "
                f"it has {', '.join(map(indicator, sorted(known)))}"
            )


class _Watched:
    """The World that the agent is given. An outcome is on disk before the agent hears of it."""

    def __init__(self, world: Table, log: TrialLog | None) -> None:
        self._world, self._log = world, log
        self._shown: tuple[Fact, ...] = ()
        self.grasped: str | None = None

    @property
    def shape(self) -> tuple[int, int, int]:
        return self._world.shape

    def facts(self) -> Iterable[Fact]:
        self._shown = tuple(self._world.facts())
        return self._shown

    def attempt(self, move: Move) -> bool:
        board = self._world.board
        if board.facts() != self._shown:  # the outcome would be blamed on a board that it was not tried on
            raise NeedsOperator("the board changed while a move was being chosen: keep clear, and call start")
        piece = board.piece_at.get(ends(move)[0])
        self.grasped = piece.name if piece else None
        legal = self._world.attempt(move)
        if self._log:
            with suppress(OSError):  # the outcome is worth learning; the session's flush reports the disk
                self._log.append(board, move, legal)
        return legal

    def reshuffle(self) -> None:
        self._world.reshuffle()
