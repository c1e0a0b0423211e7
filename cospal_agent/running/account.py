"""The theory put into words and PDDL, for a node to publish.

That takes longer than an attempt. So the acting thread does it, between attempts and not too often, and the
thread that answers `stop` only reads the result.
"""

import time
from typing import Any

from cospal_agent.games.table import TableGame
from cospal_agent.running.session import Session

SHARE = 0.1  # of the time, at most, while the agent is at work
MAX_FACTS = 200  # that are shown of a game with no board


class Account:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._theory: object = None
        self._attempts, self._due = -1, 0.0
        self._rules: dict[str, Any] = {}
        self.pddl = ""
        self.update()

    def update(self, hurried: bool = False) -> None:
        """Unless `hurried`, also for an old theory: with more trials, fewer things go without saying."""
        theory, attempts, began = self._session.theory, self._session.tally.attempts, time.monotonic()
        if attempts == self._attempts or (hurried and (theory is self._theory or began < self._due)):
            return
        rules = [{"prolog": rule.prolog, "english": rule.english} for rule in theory.rules]
        self._rules = {"sentences": theory.sentences(), "rules": rules}
        self.pddl, self._theory, self._attempts = theory.to_pddl(), theory, attempts
        self._due = began + (time.monotonic() - began) / SHARE

    def progress(self) -> dict[str, Any]:
        """With the facts as last seen, for a game that has no board to show."""
        trials = self._session.theory.signature.trials
        if isinstance(self._session.game, TableGame):
            return {**self._rules, "facts": None}
        facts = list((trials[-1].after or trials[-1].before).facts)[-MAX_FACTS:] if trials else []
        return {
            **self._rules,
            "facts": sorted(f"{name}({', '.join(map(str, args))})" for name, args in facts),
        }
