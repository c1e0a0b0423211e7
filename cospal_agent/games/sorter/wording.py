"""The sorter's words. Each is defined by the facts, and a rule is said with it only where it holds."""

from cospal_agent.agent.schemas import And, Atom, Exists, Formula, Not, Or, Parameter, free_variables
from cospal_agent.agent.words import Phrase

THING, OTHER, UNDER = (Parameter(name, "entity") for name in ("thing", "other", "under"))
TURN = Parameter("turn", "orientation")
X, X2, Y, Y2, Z, Z2 = (Parameter(name, name[0], loose=True) for name in ("x", "x2", "y", "y2", "z", "z2"))
SOURCE = tuple(Parameter(f"its {axis}", axis) for axis in "xyz")
TARGET = tuple(Parameter(f"the new {axis}", axis) for axis in "xyz")


def _fact(predicate: str, *args: object) -> Atom:
    return Atom(predicate, args)


def _phrase(text: str, things: tuple[Parameter, ...], *parts: Formula, arguments: tuple = ()) -> Phrase:
    """Its meaning is that the parts hold for some values of their other variables."""
    others = tuple(v for v in free_variables(And(parts)) if v not in (*things, *arguments))
    return Phrase(text, things, Exists(others, And(parts)) if others else And(parts), arguments=arguments)


_ONE, _TWO = (THING,), (THING, OTHER)
_PLACED, _GRASPED = _fact("position", THING, X, Y, Z), _fact("position", THING, *SOURCE)
_IN_HOLE = _phrase(
    "{0} is in a hole",
    _ONE,
    _fact("position", THING, X, Y, 0),
    _fact("orientation", THING, TURN),
    Not(_fact("is_hole", THING)),
)
_ON_HOLE = _phrase(
    "{0} is on a hole",
    _ONE,
    _PLACED,
    _fact("inc_z", Z2, Z),
    _fact("position", UNDER, X, Y, Z2),
    _fact("is_hole", UNDER),
)

WORDS = {
    "entity": "thing",
    "move": [
        _phrase(
            "{0} goes into {1}", _TWO, _GRASPED, _fact("position", OTHER, *TARGET), arguments=SOURCE + TARGET
        ),
        _phrase(
            "{0} goes onto {1}",
            _TWO,
            _GRASPED,
            _fact("position", OTHER, *TARGET[:2], Z),
            _fact("inc_z", Z, TARGET[2]),
            arguments=SOURCE + TARGET,
        ),
        _phrase("{0} can be moved", _ONE, _GRASPED, arguments=SOURCE + TARGET),
    ],
    # Where either of two will do, the earlier is used.
    "piece": _phrase("{0} is a piece", _ONE, _fact("orientation", THING, TURN), Not(_fact("is_hole", THING))),
    "uncovered": _phrase(
        "{0} is uncovered", _ONE, _PLACED, _fact("inc_z", Z, Z2), _fact("free_position", X, Y, Z2)
    ),
    "its hole": _phrase("{1} is a hole of {0}'s shape", _TWO, _fact("hole_shape_match", THING, OTHER)),
    "aligned": _phrase(
        "both are turned the same way",
        _TWO,
        _fact("orientation", THING, TURN),
        _fact("orientation", OTHER, TURN),
    ),
    "hole": _phrase("{0} is a hole", _ONE, _fact("is_hole", THING)),
    "bare": _phrase(
        "{0} is a bare spot", _ONE, _PLACED, Not(Exists((TURN,), _fact("orientation", THING, TURN)))
    ),
    "same row": _phrase("both are in the same row", _TWO, _PLACED, _fact("position", OTHER, X, Y2, Z2)),
    "same column": _phrase("both are in the same column", _TWO, _PLACED, _fact("position", OTHER, X2, Y, Z2)),
    "at a hole": _phrase("{0} is in or on a hole", _ONE, Or((_IN_HOLE.meaning, _ON_HOLE.meaning))),
    "in a hole": _IN_HOLE,
    "on a hole": _ON_HOLE,
}

TURNING_WORDS = {
    **WORDS,
    "turn": [_phrase("{0} can be turned to {1}", (THING, TURN), _GRASPED, arguments=(*SOURCE, TURN))],
    "new": _phrase(
        "{1} is a new orientation",
        (THING, TURN),
        _fact("turnable", THING, TURN),
        Not(_fact("orientation", THING, TURN)),
    ),
    "turnable": "{0} can have {1}",
}
