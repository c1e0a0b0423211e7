"""The value of an arithmetic expression, as SWI-Prolog gives it."""

import math
import operator
from collections.abc import Callable
from typing import Any

from cospal_agent.ilp.background.unification import RuleError
from cospal_agent.ilp.syntax import Name, Real, Term, quote

MAX_MAGNITUDE = 1e300

Number = int | float


def _truncated(left: int, right: int) -> int:
    quotient = abs(operator.index(left)) // abs(operator.index(right))
    return quotient if (left < 0) == (right < 0) else -quotient


def _divided(left: Number, right: Number) -> Number:
    return left // right if type(left) is type(right) is int and left % right == 0 else left / right


def _power(base: Number, exponent: Number) -> Number:
    rough = math.pow(base, exponent)  # overflows before a whole number could fill the memory
    return base**exponent if type(base) is type(exponent) is int and exponent >= 0 else rough


def _rounded(value: Number) -> int:
    return int(math.copysign(math.floor(abs(value) + 0.5), value)) if isinstance(value, float) else value


_UNARY = ("sqrt", "exp", "log", "log2", "sin", "cos", "tan", "asin", "acos", "atan", "floor")
_FUNCTIONS: dict[tuple[str, int], Callable[..., Number]] = {
    **{(name, 1): getattr(math, name) for name in _UNARY},
    ("+", 1): operator.pos,
    ("-", 1): operator.neg,
    ("abs", 1): abs,
    ("sign", 1): lambda value: type(value)((value > 0) - (value < 0)),
    ("float", 1): float,
    ("integer", 1): _rounded,
    ("round", 1): _rounded,
    ("ceiling", 1): math.ceil,
    ("truncate", 1): math.trunc,
    ("+", 2): operator.add,
    ("-", 2): operator.sub,
    ("*", 2): operator.mul,
    ("/", 2): _divided,
    ("//", 2): _truncated,
    ("div", 2): operator.floordiv,
    ("mod", 2): lambda left, right: operator.index(left) % operator.index(right),
    ("rem", 2): lambda left, right: left - right * _truncated(left, right),
    ("min", 2): min,
    ("max", 2): max,
    ("**", 2): _power,
    ("^", 2): _power,
    ("gcd", 2): math.gcd,
    ("atan2", 2): math.atan2,
    ("/\\", 2): operator.and_,
    ("\\/", 2): operator.or_,
    ("xor", 2): operator.xor,
    (">>", 2): operator.rshift,
    ("<<", 2): lambda left, right: left * _power(2, right),
}
_CONSTANTS = {"pi": math.pi, "e": math.e, "inf": math.inf}


def evaluate(term: Any) -> Number:
    if type(term) is int:
        return term
    if type(term) is Real:
        return term.value
    if type(term) is Name:
        raise RuleError("its arithmetic uses a variable that has no value")
    if term in _CONSTANTS:
        return _CONSTANTS[term]
    if not isinstance(term, Term) or term.predicate not in _FUNCTIONS:
        raise RuleError(f"{quote(term):.60} is not a number")
    operands = list(map(evaluate, term.args))
    try:
        value = _FUNCTIONS[term.predicate](*operands)
    except (ArithmeticError, ValueError, TypeError):
        raise RuleError(f"{quote(term):.60} is undefined") from None
    if not abs(value) < MAX_MAGNITUDE:
        raise RuleError(f"{quote(term):.60} is too large")
    return value


def as_term(value: Number) -> int | Real:
    return Real(value) if isinstance(value, float) else value
