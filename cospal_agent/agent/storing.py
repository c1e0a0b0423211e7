"""A theory as plain data for JSON, so that a run can resume with the very theory that it had."""

from collections.abc import Callable, Hashable
from dataclasses import fields
from typing import Any

from cospal_agent.agent.game import Signature
from cospal_agent.agent.rules import Rule
from cospal_agent.agent.schemas import And, Atom, Effect, Exists, Not, Or, Parameter
from cospal_agent.agent.theory import Theory
from cospal_agent.ilp.clauses import Call, Constant, Literal, Variable
from lab_common.errors import InputError

VERSION = 1
_FORMULAS = (Parameter, Atom, Not, And, Or, Exists, Effect)
_LITERALS = (Literal, Call, Variable, Constant)
_KINDS = {kind.__name__.lower(): kind for kind in (*_FORMULAS, *_LITERALS)}


def theory_to_dict(theory: Theory, encode: Callable[[Hashable], Any] = lambda thing: thing) -> dict[str, Any]:
    """`encode` is for a game whose things are not strings, numbers or tuples of them."""

    def plain(value: Any) -> Any:
        if isinstance(value, (*_FORMULAS, *_LITERALS)):
            parts = value if isinstance(value, tuple) else [getattr(value, f.name) for f in fields(value)]
            return {type(value).__name__.lower(): [plain(part) for part in parts]}
        if type(value) is tuple:
            return [plain(part) for part in value]
        return value if isinstance(value, str | int | float | None) else {"thing": encode(value)}

    return {
        "version": VERSION,
        "rules": [
            {"action": r.action, "body": plain(r.body), "literals": plain(r.literals)} for r in theory.rules
        ],
        "effects": {name: plain(effects) for name, effects in theory.effects.items()},
    }


def theory_from_dict(
    stored: dict[str, Any], signature: Signature, decode: Callable[[Any], Hashable] = lambda thing: thing
) -> Theory:
    def built(value: Any) -> Any:
        if isinstance(value, dict):
            ((kind, parts),) = value.items()
            return decode(parts) if kind == "thing" else _KINDS[kind](*built(parts))
        return tuple(map(built, value)) if isinstance(value, list) else value

    try:
        if stored["version"] != VERSION:
            raise ValueError(f"it has version {stored['version']}, and this release reads {VERSION}")
        rules = [
            Rule(r["action"], built(r["body"]), signature, built(r["literals"])) for r in stored["rules"]
        ]
        effects = {name: built(each) for name, each in stored["effects"].items()}
        if unknown := {*effects, *(rule.action for rule in rules)} - set(signature.actions):
            raise ValueError(f"the game has no action {min(unknown)}")
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"the stored theory cannot be read: {error}") from error
    return Theory(signature, rules, effects)
