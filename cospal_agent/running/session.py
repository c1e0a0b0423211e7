"""An agent at work in a game: it resumes from earlier trials, logs new ones, and keeps count."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from cospal_agent.agent.agent import Agent
from cospal_agent.agent.game import Game
from cospal_agent.agent.storing import theory_to_dict
from cospal_agent.agent.theory import Theory
from cospal_agent.agent.trial import Trial
from cospal_agent.agent.words import Words
from cospal_agent.games.sorter.board import Board
from cospal_agent.games.table import TableGame
from cospal_agent.ilp.task import read_bias
from cospal_agent.running.history import History
from cospal_agent.running.trial_log import MAX_TRIALS, Entry, TrialLog, encoded
from lab_common.errors import InputError

RECENT = 20


class Attempt(NamedTuple):
    number: int
    action: str
    move: list  # the action's arguments, fit for JSON
    piece: str | None  # that was grasped, in a game on the table
    legal: bool
    predicted: bool | None


class TrialCounts(NamedTuple):
    """Of all trials, earlier ones included. It is replaced whole, so that another thread can read it."""

    attempts: int = 0
    legal: int = 0
    surprises: int = 0  # outcomes that the theory got wrong
    since_surprise: int = 0
    recent: tuple[Attempt, ...] = ()

    def after(self, entry: Entry, piece: str | None) -> "TrialCounts":
        surprise = entry.predicted is not None and entry.predicted != entry.legal
        attempt = Attempt(
            self.attempts + 1, entry.action[0], encoded(entry.move), piece, entry.legal, entry.predicted
        )
        return TrialCounts(
            attempt.number,
            self.legal + entry.legal,
            self.surprises + surprise,
            0 if surprise else self.since_surprise + 1,
            (*self.recent, attempt)[-RECENT:],
        )


def resumed_seed(seed: int, earlier: Sequence[Entry]) -> int:
    """With the seed that it began with, a resumed run would repeat its own boards and moves."""
    return seed + (len(earlier) << 32)


def with_turning(asked: bool | None, earlier: Sequence[Entry], modes: Path | None) -> bool:
    """Unless asked otherwise, a log goes on as it began, and the paper's modes keep the paper's game."""
    if asked is not None:
        return asked
    if modes and all(mode.name != "turnable" for mode in read_bias(modes).body):
        return False
    stored = (entry.theory.get("effects") or () for entry in earlier if entry.theory)
    return not earlier or any(entry.action[0] == "turn" for entry in earlier) or "turn" in next(stored, ())


class Session:
    def __init__(
        self,
        game: Game,
        strategy: str = "curious",
        seed: int = 0,
        modes: Path | None = None,
        earlier: Sequence[Entry] = (),
        log: TrialLog | None = None,
    ) -> None:
        self.strategy, self.modes, self._log = strategy, modes, log
        self._agent = Agent(game, strategy=strategy, seed=seed, modes=modes)
        Words(self._agent.signature)  # a mistake in them is better found before the run than after it
        self.history = History(earlier, self._agent.signature)
        self.notes = [*(log.notes if log else ()), *self.history.notes]  # on what was skipped
        if earlier:
            self._agent.replay(self.history.trials, self.history.last_theory())
        self.theory: Theory = self._agent.theory
        self._logged: Theory | None = None
        self.tally = TrialCounts()
        for entry in self.history.entries:
            self._count(entry)

    @property
    def game(self) -> Any:
        return self._agent.game

    @game.setter
    def game(self, game: Game) -> None:
        self._agent.game = game

    @property
    def finished(self) -> bool:
        return bool(self._agent.finished)

    def step(self) -> Trial:
        """One attempt of the agent's choice."""
        return self._record(self._agent.step)

    def attempt(self, action: tuple) -> Trial:
        return self._record(lambda: self._agent.attempt(action))

    def check_log(self) -> None:
        """Raise unless every trial so far is on disk, and the log can take another."""
        if self._log:
            self._log.flush()
            if self._log.edited():  # the line with the theory may be gone
                self._logged = None
            if self.tally.attempts >= MAX_TRIALS:
                raise InputError(f"{self._log.path}: has reached the limit of {MAX_TRIALS:,} trials")

    def _record(self, act: Callable[[], Trial]) -> Trial:
        self.check_log()
        trials = self._agent.signature.trials
        known = len(trials)
        try:
            return act()
        finally:  # an outcome counts even if the arm was stopped before the board could be seen again
            if len(trials) > known:
                self._keep(trials[-1])

    def _keep(self, trial: Trial) -> None:
        game, self.theory = self.game, self._agent.theory
        entry = Entry(trial.action, trial.legal, trial.before, trial.after, trial.predicted)
        if isinstance(game, TableGame) and game.tried_on:
            entry = replace(entry, before=game.tried_on, after=None if trial.after is None else game.seen)
        if self._log and self.theory is not self._logged:
            entry = replace(entry, theory=theory_to_dict(self.theory, encoded))
        self._count(entry)
        if self._log:
            self._logged = self.theory
            self._log.append(entry)

    def _count(self, entry: Entry) -> None:
        on_table = isinstance(entry.before, Board)
        self.tally = self.tally.after(
            entry, self.game.piece(entry.before, entry.action) if on_table else None
        )
