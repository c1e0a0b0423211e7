"""Clauses as standard Prolog and as English."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from string import ascii_uppercase
from typing import NamedTuple

from cospal_agent.ilp.background.unification import resolve
from cospal_agent.ilp.bias import EQUALS, Bias, Wording
from cospal_agent.ilp.clauses import Call, Clause, Constant, Literal, Variable, head_variables, positive_calls
from cospal_agent.ilp.syntax import INFIX, Printed, Term, operand, quote, unbracketed, variables

ANONYMOUS = "_"
_NAME, _WORDS = "PREDICATE_NAME", "PREDICATE_WORDS"  # stand for the predicate in a wording


class WrittenGoal(NamedTuple):
    call: Call
    args: tuple[str, ...]  # as printed


class WrittenClause:
    """A clause with its variables named: goals that must succeed, and groups of goals that must fail."""

    def __init__(self, clause: Clause, bias: Bias) -> None:
        self._bias = bias
        self._names: dict[tuple[Call | None, int], str] = {}
        self._taken: set[str] = set()
        for variable in head_variables(bias.head):
            self._names[None, variable.place] = self._fresh(variable.type)
        self.head = tuple(self._names.values())
        self.goals = self._write(sorted(positive_calls(clause), key=self._order))
        self.denials: dict[Literal, list[WrittenGoal]] = {}
        known = dict(self._names)
        for literal in sorted((lit for lit in clause if lit.negated), key=lambda lit: self._order(lit.call)):
            *steps, last = dict.fromkeys(literal.call.derivation())
            made = {goal.call for goal in self.goals}
            self.denials[literal] = self._write([*(step for step in steps if step not in made), last])
            self._names = dict(known)  # what a negation binds stays inside it
        self._tidy_names()

    def prolog(self) -> str:
        body = [self._prolog(goal) for goal in self.goals]
        for goals in self.denials.values():
            if len(goals) > 1:
                body.append(f"\\+ ({', '.join(map(self._prolog, goals))})")
            elif goals[0].call.name == EQUALS:
                body.append(" \\== ".join(map(operand, goals[0].args)))
            else:
                body.append(f"\\+ {self._prolog(goals[0])}")
        used = {arg for goal in self._all_goals() for arg in goal.args}
        head = f"{quote(self._bias.head.name)}({', '.join(n if n in used else ANONYMOUS for n in self.head)})"
        return head + " :-\n    " * bool(body) + ",\n    ".join(body) + "."

    def english(self) -> str:
        head = self.say(WrittenGoal(Call(self._bias.head.name, ()), self.head))
        conditions = [self.say(goal) for goal in self.goals] + [self.deny(g) for g in self.denials.values()]
        sentence = f"{head} if {_listed(conditions)}." if conditions else f"{head}, always."
        return (
            sentence[0].upper() + sentence[1:]
            if self._bias.head.predicate in self._bias.english
            else sentence
        )

    def say(self, goal: WrittenGoal, holds: bool = True) -> str:
        name, args = goal.call.name, goal.args
        if name == EQUALS:
            return (" is " if holds else " is not ").join(args)
        if (name, len(args)) in self._bias.templates or (name in INFIX and len(args) == 2):
            return self._prolog(goal) + " does not hold" * (not holds)
        wording = self._bias.english.get((name, len(args))) or _plain_wording(name, len(args), self._bias)
        unnamed = ANONYMOUS if wording.holds.startswith(_NAME) else "something" if holds else "anything"
        words = {
            word: unnamed if arg == ANONYMOUS else arg for word, arg in zip(wording.names, args, strict=True)
        }
        if not holds and args[0] == ANONYMOUS and wording.holds.startswith(f"{wording.names[0]} "):
            words[wording.names[0]], holds = "nothing", True
        words |= {_NAME: quote(name), _WORDS: name.replace("_", " ")}
        return re.sub(
            r"\w+", lambda word: words.get(word[0], word[0]), wording.holds if holds else wording.fails
        )

    def deny(self, goals: Sequence[WrittenGoal]) -> str:
        if len(goals) == 1:
            return self.say(goals[0], holds=False)
        return f"it is not so that {' and '.join(map(self.say, goals))}"

    def _write(self, calls: Sequence[Call]) -> list[WrittenGoal]:
        """An equality with an output of one of the calls becomes a shared variable."""
        rank: dict[Call | None, int] = {call: number for number, call in enumerate(calls)}
        same: dict[tuple[Call | None, int], Variable | Constant] = {}
        folded = set()
        for call in calls:
            if call.name == EQUALS:
                *_, later = inputs = sorted(call.inputs, key=lambda v: (rank.get(v.call, -1), v.place))
                other = inputs[0] if len(inputs) == 2 else call.args[1]
                if (
                    later.call in rank
                    and self._is_logical(later.call)
                    and (later.call, later.place) not in same
                    and other is not None
                ):
                    same[later.call, later.place] = other
                    folded.add(call)
        goals = []
        for call in calls:
            for place, arg in enumerate(call.args):
                if arg is None:
                    twin = same.get((call, place))
                    self._names[call, place] = (
                        self._name(twin) if twin else self._fresh(self._type(call, place))
                    )
            if call not in folded:
                names = [
                    self._name(arg) if arg else self._names[call, place]
                    for place, arg in enumerate(call.args)
                ]
                goals.append(WrittenGoal(call, tuple(names)))
        return goals

    def _is_logical(self, call: Call | None) -> bool:
        return call is not None and self._bias.background.is_logical((call.name, len(call.args)))

    def _order(self, call: Call) -> tuple[bool, int, int]:
        """Calls about the head's early arguments come first, each after those it needs; recursion last."""
        steps = list(call.derivation())
        latest = max((v.place for step in steps for v in step.inputs if v.call is None), default=-1)
        return (call.name, len(call.args)) == self._bias.head.predicate, latest, len(steps)

    def _prolog(self, goal: WrittenGoal) -> str:
        args = tuple(map(Printed, goal.args))
        if template := self._bias.templates.get((goal.call.name, len(args))):
            return unbracketed(resolve(template, dict(zip(variables(template), args, strict=True))))
        return unbracketed(Term(goal.call.name, args))

    def _name(self, term: Variable | Constant) -> str:
        return quote(term.value) if isinstance(term, Constant) else self._names[term.call, term.place]

    def _type(self, call: Call, place: int) -> str:
        return next(
            mode.types[place] for mode in self._bias.body if mode.predicate == (call.name, len(call.args))
        )

    def _fresh(self, kind: str) -> str:
        """X1, X2, ... for a type of one letter; otherwise A, B, ..."""
        name = next(name for name in variable_names(kind) if name not in self._taken)
        self._taken.add(name)
        return name

    def _all_goals(self) -> Iterator[WrittenGoal]:
        for goals in (self.goals, *self.denials.values()):
            yield from goals

    def _tidy_names(self) -> None:
        """Leave unnamed the variables that occur once, and name the others without gaps."""
        uses = Counter(arg for goal in self._all_goals() for arg in goal.args)
        inner, self._taken = self._taken - set(self.head), set(self.head)
        names = {
            name: ANONYMOUS if number == 1 else self._fresh(name[0] if name[1:].isdigit() else "")
            for name, number in uses.items()
            if name in inner
        }
        for goals in (self.goals, *self.denials.values()):
            goals[:] = [
                WrittenGoal(goal.call, tuple(names.get(arg, arg) for arg in goal.args)) for goal in goals
            ]


def program(clauses: Sequence[WrittenClause], bias: Bias) -> str:
    """A Prolog file, with each clause in English above it."""
    if not clauses:
        head = f"{quote(bias.head.name)}({', '.join(ANONYMOUS * len(bias.head.signs))})"
        return f"{comment('No rule has been learned.')}\n{head} :- fail.\n"
    parts = [f"{comment(clause.english())}\n{clause.prolog()}\n" for clause in clauses]
    return "\n".join(parts)


def comment(text: str) -> str:
    return textwrap.fill(" ".join(text.split()), 100, initial_indent="% ", subsequent_indent="% ")


def _plain_wording(name: str, arity: int, bias: Bias) -> Wording:
    """A reading for a predicate that the modes file gives none."""
    names = tuple(ascii_uppercase[:arity])
    mode = next((mode for mode in bias.body if mode.predicate == (name, arity)), bias.head)
    if arity <= 2 and name.startswith(("has_", "is_")):
        holds = f"A {_WORDS}" + " B" * (arity - 1)
        return Wording(names, holds, f"it is not so that {holds}")
    if mode is not bias.head and arity == 1:
        return Wording(names, f"A is {_WORDS}", f"A is not {_WORDS}")
    if mode is not bias.head and mode.signs in ("+-", "-+", "+#") and len(set(mode.types)) == 2:
        given, found = names if mode.signs[0] == "+" else names[::-1]
        phrase = f"{'the' if mode.determinate else 'one'} {_WORDS} of {given}"
        return Wording(names, f"{found} is {phrase}", f"{found} is not {phrase}")
    goal = f"{_NAME}({', '.join(names)})"
    return Wording(names, f"{goal} holds", f"{goal} does not hold")


def variable_names(kind: str) -> Iterator[str]:
    if len(kind) == 1 and kind.upper() in ascii_uppercase:
        return (f"{kind.upper()}{number}" for number in count(1))
    return (f"{letter}{'_' * bool(lap)}{lap or ''}" for lap in count() for letter in ascii_uppercase)


def _listed(items: Iterable[str]) -> str:
    *most, last = items
    return f"{', '.join(most)}, and {last}" if most else last
