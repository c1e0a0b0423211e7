"""One attempt and its outcome: all that the agent learns from."""

from typing import NamedTuple

from cospal_agent.agent.matching import Fact, State

STRATEGIES = ("curious", "bootstrap", "passive")


class Trial(NamedTuple):
    action: tuple  # its name, then its arguments
    legal: bool  # as the game reported
    before: State
    after: State | None = None  # None if it was not seen; the trial then says nothing about effects
    predicted: bool | None = None  # what the theory expected

    @property
    def move(self) -> tuple:
        """The action's arguments."""
        return self.action[1:]

    @property
    def facts(self) -> tuple[Fact, ...]:
        return tuple(self.before.facts)
