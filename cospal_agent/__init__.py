"""An agent that learns the rules of a shape sorter by acting on it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cospal_old_agent.agent import Agent

    from cospal_agent.theory import Theory
    from cospal_agent.trial import Trial

__all__ = ["Agent", "Theory", "Trial"]


def __getattr__(name: str) -> Any:
    """Load NumPy only when a learner is asked for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "old_agent" if name == "Agent" else name.lower()
    return getattr(import_module(f"{__name__}.{module}"), name)
