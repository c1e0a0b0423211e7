"""Derive the answers of rules into tables, one table for each call that is made.

Only the calls that the examples lead to are made, so a rule may range over all numbers or lists. Calls that
depend on each other are repeated until their tables stop growing, so left recursion and cycles end.
"""

import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count, repeat
from typing import Any

from cospal_agent.ilp.background.builtins import RELATIONS, TESTS, as_list, order
from cospal_agent.ilp.background.program import Program, Rows
from cospal_agent.ilp.background.unification import RuleError, Substitution, renamed, resolve, unified
from cospal_agent.ilp.syntax import OPEN, Name, Predicate, Term, compound, indicator, quote, variables
from lab_common.errors import InputError

MAX_STEPS = 500_000  # for one question: a second or two
MAX_DEPTH = 5000  # calls that wait for each other
_FRESH = 100_000  # variable numbers for each answer that needs its own: more than a term can hold

Answers = Sequence[tuple]  # each has a value for every argument
# It yields a call, and whether its table must be complete, and is sent the answers.
_Proof = Generator[tuple[Term, bool], Answers, list[Substitution]]
_Goals = tuple[Any, "_Goals"] | None  # a linked list


@dataclass(slots=True)
class _Frame:
    """A call whose table is being filled."""

    call: Term
    number: int  # its place among the open tables
    size: int  # of all open tables, when this round began
    proof: Generator[tuple[Term, bool], Answers, Answers]
    lowest: float = math.inf  # the first open table that it has read
    needs_all: bool = False  # of the answers to the call that it waits for


class _Open:
    """The tables that may still grow. Calls that depend on each other are found as a group, as by Tarjan."""

    def __init__(self, complete: dict[Term, Answers]) -> None:
        self._complete = complete
        self.numbers: dict[Term, int] = {}  # those that this round has visited, in order
        self.answers: dict[Term, dict[tuple, None]] = {}
        self.size = 0

    def take(self, frame: _Frame, answers: Answers, is_recursive: bool) -> None:
        """Note the answers of one pass. A group whose leader has finished is complete, or starts again."""
        is_settled = frame.lowest == math.inf or (type(frame.call) is Term and bool(answers))
        if is_settled:
            self._complete[frame.call] = list(dict.fromkeys(answers)) if is_recursive else answers
        else:
            table = self.answers.setdefault(frame.call, {})
            self.size -= len(table)
            table.update(dict.fromkeys(answers))
            self.size += len(table)
        if is_settled or frame.lowest >= frame.number:
            group = [self.numbers.popitem()[0] for _ in range(len(self.numbers) - frame.number)]
            if not is_settled and self.size == frame.size:
                self._complete.update((call, list(self.answers[call])) for call in group)


class Tabling:
    def __init__(self, program: Program, max_steps: int = MAX_STEPS) -> None:
        self.program, self._max_steps = program, max_steps
        self.looped: set[Predicate] = (
            set()
        )  # a call came round to itself, which plain Prolog would not survive
        self._complete: dict[Term, Answers] = {}
        self._is_recursive = cache(lambda predicate: predicate in program.reach(predicate))
        self._has_rules = cache(lambda predicate: bool(program.rules(predicate)))
        self._fresh = count(_FRESH, _FRESH)
        self.steps = 0

    def answers(self, name: str, args: Sequence[Any]) -> list[tuple]:
        """The distinct answers to a call, in which None is an output. InputError names a rule that fails."""
        goal = compound(name, [Name(f"_#{place}") if arg is None else arg for place, arg in enumerate(args)])
        self._last_step, self._blamed = self.steps + self._max_steps, (goal.predicate, "")
        try:
            found = dict.fromkeys(self._fill(goal))
            if any(not OPEN.isdisjoint(map(type, answer)) for answer in found):
                self._blamed = goal.predicate, next((r.place for r in self.program.rules(goal.predicate)), "")
                raise RuleError("it leaves an output without a value")
        except (RuleError, RecursionError) as error:
            predicate, place = self._blamed
            cause = error if isinstance(error, RuleError) else "it builds a term that holds itself"
            raise InputError(
                f"{place}{': ' * bool(place)}{indicator(predicate)} cannot be evaluated "
                f"for {quote(goal):.80}: {cause}"
            ) from None
        return list(found)

    def _fill(self, goal: Term) -> Answers:
        """One loop runs all proofs, so depth costs no Python stack."""
        frames, tables = [_Frame(goal, -1, 0, self._question(goal))], _Open(self._complete)
        answers: Any = None
        while True:
            frame = frames[-1]
            try:
                call, frame.needs_all = frame.proof.send(answers)
                lowest: float = tables.numbers.get(call, 0)
            except StopIteration as stop:
                call, lowest = frames.pop().call, frame.lowest
                if not frames:
                    return stop.value
                tables.take(frame, stop.value, self._is_recursive(call.predicate))
            if call in self._complete:
                answers = self._complete[call]
            elif call in tables.numbers:
                self.looped.add(call.predicate)
                if frames[-1].needs_all:
                    raise RuleError("it depends on its own negation, or on all of its own answers")
                frames[-1].lowest = min(frames[-1].lowest, lowest)
                answers = list(tables.answers.get(call, ()))
            elif len(frames) > MAX_DEPTH:
                raise RuleError(f"it may never end: its calls are nested over {MAX_DEPTH:,} deep")
            else:
                first = type(call) is Term and self._is_recursive(call.predicate)
                frames.append(_Frame(call, len(tables.numbers), tables.size, self._derive(call, first)))
                tables.numbers[call], answers = len(tables.numbers), None

    def _question(self, goal: Term) -> Generator[tuple[Term, bool], Answers, Answers]:
        """One proof settles a question with no outputs. Nothing else waits for it, so it needs no table."""
        if self._has_rules(goal.predicate) and not self._is_recursive(goal.predicate):
            return (yield from self._derive(goal, first=type(goal) is Term))
        found = yield from self._prove(goal, {}, [], False)
        return [tuple(resolve(arg, values) for arg in goal.args) for values in found]

    def _derive(self, call: Term, first: bool = False) -> Generator[tuple[Term, bool], Answers, Answers]:
        """What one pass over the predicate's clauses gives."""
        answers: list[tuple] = []
        is_own, cuts = call.predicate in self.program, list[bool]()
        for part in self.program.definition(call.predicate) or ():
            if isinstance(part, Rows):
                answers += [
                    row for row in part.matching(call.args) if unified(call.args, row, {}) is not None
                ]
            elif (start := unified(part.head, call.args, {})) is not None:
                blamed = self._blamed = (call.predicate, part.place) if is_own else self._blamed
                for values in (yield from self._prove(part.body, start, cuts, first, blamed=blamed)):
                    answers.append(renamed(compound("", [resolve(a, values) for a in call.args]), {}).args)
            if cuts or (first and answers):
                break
        return answers

    def _prove(
        self,
        body: Any,
        start: Substitution,
        cuts: list[bool],
        first: bool,
        needs_all: bool = False,
        blamed: Any = None,
    ) -> _Proof:
        """The substitutions that satisfy a body, in Prolog's order. A cut is noted in `cuts`."""
        found, blamed = [], blamed or self._blamed
        choices: list[tuple[_Goals, Iterator[Substitution | None]]] = [((body, None), iter([start]))]
        while choices:
            goals, ways = choices[-1]
            for values in ways:
                self.steps += 1
                if self.steps > self._last_step:
                    raise RuleError(f"it may never end: it takes over {self._max_steps:,} steps")
                if values is not None:
                    break
            else:
                choices.pop()
                continue
            while goals:
                goal, goals = goals
                name, args = goal if isinstance(goal, Term) else _callable(resolve(goal, values))
                predicate = name, len(args)
                if predicate == (",", 2):
                    goals = args[0], (args[1], goals)
                elif predicate == ("!", 0):
                    choices.clear()
                    cuts.append(True)
                elif predicate == (";", 2) and not _is_if(args[0]):
                    choices.append(((args[1], goals), iter([values])))
                    goals = args[0], goals
                elif predicate in ((";", 2), ("->", 2), ("\\+", 1)):
                    condition, then, otherwise = _branches(name, args)
                    met = yield from self._prove(condition, values, [], True, True)
                    goals, values = ((then, goals), met[0]) if met else ((otherwise, goals), values)
                elif predicate in TESTS and predicate not in self.program:
                    if not TESTS[predicate](*[resolve(arg, values) for arg in args]):
                        break
                else:
                    args = tuple([resolve(arg, values) for arg in args])
                    rows = yield from self._rows(name, args, needs_all)
                    self._blamed = blamed
                    choices.append((goals, map(unified, repeat(args), rows, repeat(values))))
                    break
            else:
                found.append(values)
                if first:
                    break
        return found

    def _rows(
        self, name: str, args: tuple, needs_all: bool
    ) -> Generator[tuple[Term, bool], Answers, Iterable[tuple]]:
        """Argument lists among which are all that satisfy a call."""
        predicate = name, len(args)
        if predicate in self.program and not self._has_rules(predicate):
            return [
                row
                for part in self.program[predicate]
                if isinstance(part, Rows)
                for row in part.matching(args)
            ]
        if predicate in RELATIONS and predicate not in self.program:
            return RELATIONS[predicate](*args)
        if name == "call" and args:
            inner = _callable(args[0])
            found = yield from self._prove(Term(inner.name, inner.args + args[1:]), {}, [], False, needs_all)
            return [tuple(resolve(arg, values) for arg in args) for values in found]
        if predicate in (("findall", 3), ("bagof", 3)):
            return _collected(name, args, (yield from self._prove(args[1], {}, [], False, True)))
        if not self._has_rules(predicate):
            raise RuleError(f"it calls {indicator(predicate)}, which is neither defined nor built in")
        call = renamed(compound(name, args), {})
        answers = self._complete[call] if call in self._complete else (yield call, needs_all)
        return (renamed(compound("", answer), {}, next(self._fresh)).args for answer in answers)


def _callable(term: Any) -> Term:
    if not isinstance(term, Term | str):
        raise RuleError(f"it calls {quote(term):.60}, which is not a goal")
    return Term(term, ()) if isinstance(term, str) else term


def _is_if(term: Any) -> bool:
    return isinstance(term, Term) and term.predicate == ("->", 2)


def _branches(name: str, args: tuple) -> tuple:
    """A condition, and the goals for when it holds and when it does not."""
    if name == "\\+":
        return args[0], "fail", "true"
    return (*args[0].args, args[1]) if name == ";" else (*args, "fail")


def _collected(name: str, args: tuple, found: list[Substitution]) -> list[tuple]:
    """The answer of `findall`; or those of `bagof`, one for each value of the goal's other variables."""
    each, goal, _ = args
    if name == "findall":
        return [(each, goal, as_list(resolve(each, values) for values in found))]
    own, inner = set(variables(each)), goal
    while isinstance(inner, Term) and inner.predicate == ("^", 2):
        own, inner = own | set(variables(inner.args[0])), inner.args[1]
    others = [name for name in dict.fromkeys(variables(inner)) if name not in own]
    groups: dict[tuple, list] = {}
    for values in found:
        groups.setdefault(tuple(resolve(other, values) for other in others), []).append(resolve(each, values))
    return [
        (
            each,
            resolve(goal, {o: v for o, v in zip(others, key, strict=True) if type(v) is not Name}),
            as_list(bag),
        )
        for key, bag in sorted(groups.items(), key=lambda group: list(map(order, group[0])))
    ]
