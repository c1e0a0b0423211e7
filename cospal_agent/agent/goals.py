"""What `solve` is asked to bring about, and what it reports."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from cospal_agent.agent.matching import Fact, Query, State
from cospal_agent.agent.planning import plan
from cospal_agent.agent.schemas import EQUALS, And, Atom, Formula, Schema, atoms, constants
from lab_common.errors import InputError

TRIES = 2  # at one action in one place: once may be a slip of the gripper


@dataclass(frozen=True)
class Step:
    action: tuple
    done: bool  # whether it was seen to work

    def __str__(self) -> str:
        name, *args = self.action
        return f"{name}({', '.join(map(str, args))}){'' if self.done else ': failed'}"

    def to_json(self) -> dict[str, Any]:
        return {"action": self.action[0], "move": self.action[1:], "done": self.done}


@dataclass(frozen=True)
class Solution:
    steps: tuple[Step, ...]
    complete: bool

    def __str__(self) -> str:
        moves = f"{len(self.steps)} move{'s' * (len(self.steps) != 1)}"
        return f"{'solved' if self.complete else 'stuck'}: {self._outcome()} after {moves}"

    def to_json(self) -> dict[str, Any]:
        failed = sum(not step.done for step in self.steps)
        return {"complete": self.complete, "moves": len(self.steps), "failed": failed}

    def _outcome(self) -> str:
        return "the goal is reached" if self.complete else "the rules learned so far give no way to the goal"


class Goal(Protocol):
    def plan(self, schemas: Sequence[Schema], state: State, check: Callable[[], None]) -> list[tuple]:
        """Actions that reach the goal, or the next part of it; none if no more can be done."""

    def judge(self, state: State, action: tuple, done: bool) -> Step:
        """Note how an action went that was tried in `state`, so that what keeps failing is left alone."""

    def solution(self, state: State, steps: tuple[Step, ...]) -> Solution: ...


class FormulaGoal:
    def __init__(self, formula: Formula) -> None:
        self._formula = formula
        self._failures: Counter[tuple[frozenset[Fact], tuple]] = Counter()

    def plan(self, schemas: Sequence[Schema], state: State, check: Callable[[], None]) -> list[tuple]:
        failing = [failure for failure, times in self._failures.items() if times >= TRIES]

        def allowed(imagined: State, action: tuple) -> bool:
            return not any(action == failed and facts.issuperset(imagined.facts) for facts, failed in failing)

        return plan(schemas, state.objects, state.facts, self._formula, allowed=allowed, check=check) or []

    def judge(self, state: State, action: tuple, done: bool) -> Step:
        self._failures[frozenset(state.facts), action] += not done
        return Step(action, done)

    def solution(self, state: State, steps: tuple[Step, ...]) -> Solution:
        return Solution(steps, complete=bool(Query(self._formula, (), (), state)(state)))


def goal_formula(
    goal: Formula | Iterable[Fact],
    predicates: Mapping[str, tuple[str, ...]],
    objects: Mapping[str, Iterable[Hashable]],
) -> Formula:
    """InputError if it speaks of anything that the game lacks."""
    formula = goal if isinstance(goal, Formula) else And(tuple(map(_atom, goal)))
    for atom in atoms(formula):
        if atom.predicate != EQUALS:
            _check(atom, predicates, objects)
    return formula


def _atom(fact: Any) -> Atom:
    match fact:
        case [str(predicate), [*args]]:
            return Atom(predicate, tuple(args))
    raise InputError(f"a goal is a list of facts such as ('on', ('a', 'b')), and {fact!r} is not one")


def _check(
    atom: Atom, predicates: Mapping[str, tuple[str, ...]], objects: Mapping[str, Iterable[Hashable]]
) -> None:
    name = atom.predicate
    if name not in predicates:
        raise InputError(f"goal: there is no predicate {name}; the game has {', '.join(predicates)}")
    if len(atom.args) != len(predicates[name]):
        raise InputError(f"goal: {name} takes ({', '.join(predicates[name])}), not {atom.args}")
    for arg, type_ in zip(atom.args, predicates[name], strict=True):
        if arg in constants(atom) and arg not in objects.get(type_, ()):
            raise InputError(f"goal: {name}: the game has no {type_} called {arg!r}")
