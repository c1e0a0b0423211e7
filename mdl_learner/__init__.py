"""Behaviours as automata, induced by minimum description length."""

from importlib import import_module
from typing import Any

# Names load on first use, so that a command pays only for what it runs.
_HOMES = {
    "Automaton": "mdl_learner.paper.automaton",
    "BehaviourClassifier": "mdl_learner.recognition.estimator",
    "induce": "mdl_learner.paper.search",
    **dict.fromkeys(
        [
            "Model",
            "Recogniser",
            "classify",
            "combine",
            "cross_validate",
            "discover",
            "evaluate",
            "explain",
            "is_good_example",
            "learn",
            "rename",
            "segment",
        ],
        "mdl_learner.recognition",
    ),
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
