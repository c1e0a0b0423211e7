"""The learner's literals as formulas.

A variable of a literal is named by the call that finds it, so literals share it without more ado. That needs
each call to have at most one answer. Calls with many answers appear only in pairs, under MEETS and BEYOND.
"""

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

from cospal_agent.agent.game import Signature, fresh_name
from cospal_agent.agent.schemas import (
    EQUALS,
    Atom,
    Exists,
    Formula,
    Not,
    Parameter,
    conjunction,
    conjuncts,
    free_variables,
    substituted,
)
from cospal_agent.ilp.clauses import Call, Constant, Literal, Variable

# The signs keep these names apart from those of any game's predicates.
MEETS = "=meets"  # some value of the first variable is a value of the second
BEYOND = "=beyond"  # some value of the first variable is no value of the second
IS_A = "=is a "  # followed by a type


def type_test(variable: Variable, type_: str) -> Call:
    return Call(IS_A + type_, (variable,))


@lru_cache(maxsize=1 << 14)
def arguments_of(call: Call) -> frozenset[int]:
    """The places of the action's arguments that the call depends on."""
    return frozenset(v.place for step in call.derivation() for v in step.inputs if v.call is None)


class Writer:
    """Writes literals about `head` as one conjunction, in an order in which Prolog can run it."""

    def __init__(self, signature: Signature, head: Sequence[Parameter]) -> None:
        self._predicates, self._head = signature.predicates, head
        self._outputs: dict[tuple[Call, int], Parameter] = {}
        self._count = 0

    def body(self, literals: Sequence[Literal]) -> Formula:
        condition, _ = self.condition(literals, Call("", ()))
        return _closed(condition, self._head)

    def condition(self, literals: Sequence[Literal], subject: Call) -> tuple[Formula, Atom]:
        """The conjunction with its variables left free, and the `subject` in the same variables."""
        asserted = [literal.call for literal in literals if not literal.negated]
        steps = _in_order([*list(subject.derivation())[:-1], *asserted])
        parts = [part for step in steps for part in self._parts(step)]
        known = {*self._head, *free_variables(conjunction(parts))}
        for literal in sorted(literals, key=lambda literal: _reading_order(literal.call)):
            if literal.negated:
                own = [step for step in _in_order([literal.call])[:-1] if step not in steps]
                inner = [part for step in (*own, literal.call) for part in self._parts(step)]
                parts.append(Not(_closed(conjunction(_folded(inner, known)), known)))
        *parts, atom = self._renamed(_folded([*parts, self._atom(subject)], set(self._head)))
        assert isinstance(atom, Atom)
        return conjunction(parts), atom

    def _parts(self, call: Call) -> list[Formula]:
        if call.name in (MEETS, BEYOND):
            first, second = call.inputs
            shared = self._fresh(first.type)
            one, other = self._answering(first, shared), self._answering(second, shared)
            known = [shared, *(self._term(v) for v in second.call.inputs)] if second.call else []
            return [one, other if call.name == MEETS else Not(_closed(other, known))]
        if call.name.startswith(IS_A):
            twin = self._fresh(call.name.removeprefix(IS_A), loose=False)
            return [Exists((twin,), Atom(EQUALS, (twin, self._term(call.inputs[0]))))]
        return [self._atom(call)]

    def _answering(self, variable: Variable, answer: Parameter) -> Atom:
        assert variable.call
        types = self._predicates[variable.call.name]
        terms = [
            self._term(arg) if arg else self._fresh(t)
            for arg, t in zip(variable.call.args, types, strict=True)
        ]
        terms[variable.place] = answer
        return Atom(variable.call.name, tuple(terms))

    def _atom(self, call: Call) -> Atom:
        args = (arg or Variable("", place, call) for place, arg in enumerate(call.args))
        return Atom(call.name, tuple(map(self._term, args)))

    def _term(self, term: Variable | Constant) -> Hashable:
        if isinstance(term, Constant):
            return term.value
        if term.call is None:
            return self._head[term.place]
        if (key := (term.call, term.place)) not in self._outputs:
            self._outputs[key] = self._fresh(self._predicates[term.call.name][term.place])
        return self._outputs[key]

    def _fresh(self, type_: str, loose: bool = True) -> Parameter:
        self._count += 1
        return Parameter(str(self._count), type_, loose)

    def _renamed(self, parts: Sequence[Formula]) -> list[Formula]:
        """With the variables named in order of mention, and each negation's own variables apart."""
        taken = {parameter.name for parameter in self._head}

        def rename(formula: Formula, names: dict[Hashable, Hashable]) -> Formula:
            if isinstance(formula, Not):
                return Not(rename(formula.part, names))
            own = formula.variables if isinstance(formula, Exists) else ()
            names = names.copy() if own else names
            for v in (*free_variables(formula), *own):
                if v not in names:
                    names[v] = Parameter(fresh_name(v.type, taken), v.type, v.loose)
            if isinstance(formula, Exists):
                inner = conjunction(rename(part, names) for part in conjuncts(formula.part))
                return Exists(tuple(free_variables(substituted(Atom("", own), names))), inner)
            return substituted(formula, names)

        names: dict[Hashable, Hashable] = {parameter: parameter for parameter in self._head}
        return [rename(part, names) for part in parts]


def _closed(formula: Formula, known: Iterable[Hashable]) -> Formula:
    own = tuple(variable for variable in free_variables(formula) if variable not in set(known))
    return Exists(own, formula) if own else formula


def _folded(parts: Sequence[Formula], known: set[Parameter]) -> list[Formula]:
    """An equality with a variable that is not `known` from outside becomes a shared variable."""
    for part in parts:
        if isinstance(part, Atom) and part.predicate == EQUALS:
            order = free_variables(conjunction(parts))
            own = [variable for variable in order if variable in part.args and variable not in known]
            if own:
                twin = part.args[part.args[0] == own[-1]]
                return _folded([substituted(p, {own[-1]: twin}) for p in parts if p is not part], known)
    return list(parts)


def _in_order(calls: Iterable[Call]) -> list[Call]:
    """The calls with their derivations, each after those that it needs."""
    steps = dict.fromkeys(step for call in calls for step in call.derivation() if not step.choice)
    return sorted(steps, key=_reading_order)


def _reading_order(call: Call) -> tuple[int, int]:
    return max(arguments_of(call), default=-1), len(list(call.derivation()))


def focus(calls: Iterable[Call]) -> frozenset[Call]:
    """The look-ups that these calls make."""
    steps = (step for call in calls for step in call.derivation())
    return frozenset(step for step in steps if None in step.args and not step.choice)


def is_step(variable: Variable) -> bool:
    return variable.call is not None and [given.type for given in variable.call.inputs] == [variable.type]


def is_plain(call: Call) -> bool:
    """Whether the call speaks of the action's own arguments, and of nothing else."""
    return all(isinstance(arg, Variable) and not arg.call for arg in call.args)


def singles_out(call: Call) -> bool:
    """Whether the call compares a variable with one named thing."""
    thing = call.args[-1] if call.name == EQUALS else None
    return isinstance(thing, Constant) and not isinstance(thing.value, int)


def is_identity(link: Call) -> bool:
    """Whether the link says that the two things are one, which makes any other link between them idle."""
    return link.name == EQUALS and not any(
        v.call for side in link.inputs if side.call for v in side.call.inputs if not is_step(v)
    )


def is_link(call: Call) -> bool:
    """Whether the call relates two things that were looked up, each from other arguments."""
    sources = [variable.call for variable in call.inputs if variable.call and not is_step(variable)]
    if len(sources) != 2 or len(call.args) != 2 or call.name == BEYOND:
        return False
    return arguments_of(sources[0]).isdisjoint(arguments_of(sources[1]))
