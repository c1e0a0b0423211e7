"""An agent that learns the rules of a game by playing it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cospal_agent.agent.game import Game
    from cospal_agent.agent.theory import Theory
    from cospal_agent.agent.trial import Trial
    from cospal_agent.api import Agent

__all__ = ["Agent", "Game", "Theory", "Trial"]


def __getattr__(name: str) -> Any:
    """Load NumPy only when a learner is asked for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "api" if name == "Agent" else f"agent.{name.lower()}"
    return getattr(import_module(f"{__name__}.{module}"), name)
