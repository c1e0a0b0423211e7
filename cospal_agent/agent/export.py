"""Schemas as a PDDL domain, and a game's present state as a problem for it."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations, count, groupby

from cospal_agent.agent.game import Game
from cospal_agent.agent.matching import State
from cospal_agent.agent.schemas import (
    EQUALS,
    TRUE,
    And,
    Atom,
    Effect,
    Exists,
    Formula,
    Not,
    Or,
    Parameter,
    Schema,
    atoms,
    conjuncts,
    subformulas,
)

HEADING = "; Learned by induction-lab"
WIDER = "any_"
KEYWORDS = {"and", "or", "not", "imply", "exists", "forall", "when", "either", "oneof", "define", "object"}
KEYWORDS |= {"domain", "problem", "number", "assign", "increase", "decrease", "maximize", "minimize"}

Objects = Mapping[str, Iterable[Hashable]]


class Names:
    """A distinct PDDL name for each key, as like the one that it asks for as PDDL allows."""

    def __init__(self) -> None:
        self._given: dict[Hashable, str] = {}
        self._taken: set[str] = set()

    def give(self, key: Hashable, wish: str) -> str:
        if key not in self._given:
            plain = re.sub(r"[^a-z0-9_-]+", "_", wish.lower())
            plain = plain if plain[:1].isalpha() and plain not in KEYWORDS else f"a_{plain}"
            names = (plain + f"_{n}" * (n > 1) for n in count(1))
            self._given[key] = next(name for name in names if name not in self._taken)
            self._taken.add(self._given[key])
        return self._given[key]


class Export:
    """PDDL gives a thing one type, in a tree. So types that share things form a family, which is a tree if
    it can be, and otherwise one type with a predicate for each member. Things that are not strings are named
    after their family: x_0 and y_0 are two things unless a rule compares them.
    """

    def __init__(
        self,
        game: Game,
        states: Iterable[State],
        schemas: Sequence[Schema],
        derived: Mapping[str, tuple[str, ...]] | None = None,
    ) -> None:
        """The types come from the `states`. A PDDL game also has `name`, `constants` and `supertypes`."""
        self._game, self._schemas = game, [schema for schema in schemas if schema.precondition != Or()]
        self._types, self._predicates, self._things = Names(), Names(), Names()
        self._actions, self._variables = Names(), Names()
        self._name = Names().give(
            "", name if isinstance(name := getattr(game, "name", None), str) else "game"
        )
        self._argument_types = {**game.predicates, **(derived or {})}
        declared = (*game.actions.values(), *self._argument_types.values())
        self._members: dict[str, dict[Hashable, None]] = {type_: {} for types in declared for type_ in types}
        for state in states:
            for type_, things in self._objects(state).items():
                self._members.setdefault(type_, {}).update(things)
        self._parents: dict[str, str] = dict(getattr(game, "supertypes", {}))
        self._is_typed = bool(self._members.keys() - {"object"})
        self._roots: dict[str, str] = {}
        self._merged: dict[str, str] = {}  # the one type that stands for each member of a family
        for family in self._families():
            self._arrange(family)

    def domain(self, durative: bool = False) -> str:
        """With `durative`, each action takes one second, as PlanSys2's executor wants it."""
        actions = [self._action(schema, durative) for schema in self._schemas]
        types = [type_ for type_ in {**self._members, **self._parents} if type_ not in self._merged]
        types = [t for t in dict.fromkeys([*types, *self._merged.values()]) if t != "object"]
        declared = [
            f"{self._type(type_)} - {self._type(self._parents.get(type_, 'object'))}"
            for type_ in sorted(types, key=lambda type_: len(self._ancestry(type_)))
        ]
        predicates = [
            _list(
                self._predicate(name), self._declared(Parameter(f"a{n}", t) for n, t in enumerate(types, 1))
            )
            for name, types in ((name, self._slots(Atom(name, ()))) for name in self._argument_types)
        ]
        predicates += [_list(self._test(type_), f"?a1 - {self._type(type_)}") for type_ in self._merged]
        sections = [
            _list(":requirements", *self._requirements(), *[":durative-actions"] * durative),
            *_block(":types", declared),
            *_block(":constants", [self._typed_name(*pair) for pair in self._constants().items()]),
            *_block(":predicates", predicates),
            *actions,
        ]
        return f"{HEADING}\n(define (domain {self._name})\n  " + "\n  ".join(sections) + "\n)\n"

    def problem(self, state: State, goal: Formula) -> str:
        constants = self._constants()
        objects = self._objects(state)
        things = [
            self._typed_name(n, type_) for n, type_ in self._typed(objects).items() if n not in constants
        ]
        start = [self._formula(Atom(*fact)) for fact in state.facts]
        start += [_list(self._test(t), self._term(thing, t)) for t in self._merged for thing in objects[t]]
        sections = [
            _list(":domain", self._name),
            *_block(":objects", things),
            *(_block(":init", sorted(start)) or ["(:init)"]),
            _list(":goal", self._formula(And(tuple(conjuncts(goal))))),
        ]
        return f"{HEADING}\n(define (problem {self._name}-problem)\n  " + "\n  ".join(sections) + "\n)\n"

    def _objects(self, state: State) -> dict[str, dict[Hashable, None]]:
        """With a wider type for numbers that facts mention and no action can, such as a layer of air."""
        objects = {type_: dict(things) for type_, things in state.objects.items()}
        for name, rows in state.tables.items():
            for type_, column in zip(self._argument_types[name], zip(*rows, strict=True), strict=True):
                if not objects[type_].keys() >= set(column):
                    objects.setdefault(WIDER + type_, dict(objects[type_])).update(dict.fromkeys(column))
        return objects

    def _widest(self, type_: str) -> str:
        return WIDER + type_ if WIDER + type_ in self._members else type_

    def _type_of(self, variable: Parameter) -> str:
        return self._widest(variable.type) if variable.loose else variable.type

    def _families(self) -> list[list[str]]:
        links = [
            (a, b)
            for a, b in combinations(self._members, 2)
            if any(isinstance(thing, str) and thing in self._members[b] for thing in self._members[a])
        ]
        links += [(type_, self._widest(type_)) for type_ in self._members]
        for atom in self._atoms():
            typed = zip(atom.args, self._slots(atom), strict=True)
            links += [(arg.type, slot) for arg, slot in typed if isinstance(arg, Parameter)]
        family = {type_: {type_} for type_ in self._members}
        for a, b in links:
            joined = family.get(a, {a}) | family.get(b, {b})
            family.update(dict.fromkeys(joined, joined))
        return [
            [t for t in self._members if t in them] for them in dict.fromkeys(map(frozenset, family.values()))
        ]

    def _arrange(self, family: list[str]) -> None:
        sets = {type_: set(self._members[type_]) for type_ in family}
        order = sorted(family, key=lambda type_: (-len(sets[type_]), len(self._ancestry(type_))))
        self._roots.update(dict.fromkeys(family, order[0]))
        if any(sets[a] & sets[b] and not sets[b] <= sets[a] for a, b in combinations(order, 2)):
            self._merged.update(dict.fromkeys(family, "_or_".join(family)))
            return
        for above, below in reversed(list(combinations(order, 2))):  # the smallest supertype comes first
            if sets[below] and sets[below] <= sets[above]:
                self._parents.setdefault(below, above)

    def _ancestry(self, type_: str) -> list[str]:
        line = [type_]
        while line[-1] in self._parents and self._parents[line[-1]] not in line:
            line.append(self._parents[line[-1]])
        return line

    def _formulas(self) -> Iterator[Formula]:
        for schema in self._schemas:
            yield schema.precondition
            yield from (And((effect.condition, effect.atom)) for effect in schema.effects)

    def _atoms(self) -> list[Atom]:
        return [atom for formula in self._formulas() for atom in atoms(formula)]

    def _slots(self, atom: Atom) -> tuple[str, ...]:
        if atom.predicate != EQUALS:
            return tuple(map(self._widest, self._argument_types[atom.predicate]))
        return (next((arg.type for arg in atom.args if isinstance(arg, Parameter)), "object"),) * 2

    def _typed(self, objects: Objects) -> dict[str, str]:
        """Each thing's name and narrowest type."""
        order = sorted(objects, key=lambda type_: (type_ != "object", len(self._ancestry(type_))))
        return {self._term(thing, type_): self._type(type_) for type_ in order for thing in objects[type_]}

    def _constants(self) -> dict[str, str]:
        named = {self._term(thing, "object") for thing in getattr(self._game, "constants", ())}
        for atom in self._atoms():
            named.update(map(self._term, atom.args, self._slots(atom)))
        return {name: type_ for name, type_ in self._typed(self._members).items() if name in named}

    def _requirements(self) -> list[str]:
        parts = [part for formula in self._formulas() for part in subformulas(formula)]
        effects = [effect for schema in self._schemas for effect in schema.effects]
        negated = [part.part for part in parts if isinstance(part, Not)]
        needed = {
            ":strips": True,
            ":typing": self._is_typed,
            ":negative-preconditions": bool(negated),
            ":equality": any(atom.predicate == EQUALS for atom in self._atoms()),
            ":disjunctive-preconditions": any(isinstance(part, Or) and part.parts[1:] for part in parts)
            or not all(isinstance(part, Atom) for part in negated),
            ":existential-preconditions": any(isinstance(part, Exists) for part in parts),
            ":conditional-effects": any(effect.condition != TRUE or effect.variables for effect in effects),
        }
        return [requirement for requirement, is_needed in needed.items() if is_needed]

    def _action(self, schema: Schema, durative: bool) -> str:
        start, end = ("(at start {})", "(at end {})") if durative else ("{}", "{}")
        conditions = [*self._tests(schema.parameters), *map(self._formula, conjuncts(schema.precondition))]
        effects = [
            end.format(text)
            for (variables, condition), group in groupby(schema.effects, lambda e: (e.variables, e.condition))
            for text in self._effects(variables, condition, list(group))
        ]
        lines = [
            f"(:{'durative-' * durative}action {self._actions.give(schema.name, schema.name)}",
            f":parameters ({self._declared(schema.parameters)})",
            *[":duration (= ?duration 1)"] * durative,
            "\n      ".join([f":{'pre' * (not durative)}condition (and", *map(start.format, conditions)])
            + ")",
            "\n      ".join([":effect (and", *effects]) + "))",
        ]
        return "\n    ".join(lines)

    def _effects(self, variables: Sequence[Parameter], condition: Formula, group: list[Effect]) -> list[str]:
        texts = [self._formula(e.atom if e.adds else Not(e.atom)) for e in group]
        if tests := [*self._tests(variables), *map(self._formula, conjuncts(condition))]:
            texts = [_list("when", _all(tests), _all(texts))]
        return [_list("forall", f"({self._declared(variables)})", _all(texts))] if variables else texts

    def _formula(self, formula: Formula) -> str:
        match formula:
            case Atom(predicate, args):
                name = EQUALS if predicate == EQUALS else self._predicate(predicate)
                return _list(name, *map(self._term, args, self._slots(formula)))
            case Not(part):
                return _list("not", self._formula(part))
            case Exists(variables, part):
                body = [*self._tests(variables), *map(self._formula, conjuncts(part))]
                return _list("exists", f"({self._declared(variables)})", _list("and", *body))
            case Or((part,)):
                return self._formula(part)
            case Or((first, *rest)):  # PlanSys2 reads two alternatives at a time
                return f"(or {self._formula(first)}\n        {self._formula(Or(tuple(rest)))})"
        return _list("or" if isinstance(formula, Or) else "and", *map(self._formula, formula.parts))

    def _declared(self, variables: Iterable[Parameter]) -> str:
        return " ".join(
            self._typed_name(self._term(v, v.type), self._type(self._type_of(v))) for v in variables
        )

    def _typed_name(self, name: str, type_: str) -> str:
        return f"{name} - {type_}" if self._is_typed else name

    def _tests(self, variables: Iterable[Parameter]) -> list[str]:
        return [_list(self._test(v.type), self._term(v, v.type)) for v in variables if v.type in self._merged]

    def _term(self, term: Hashable, type_: str) -> str:
        if isinstance(term, Parameter):
            return "?" + self._variables.give(term.name, term.name)
        if isinstance(term, str):
            return self._things.give(term, term)
        root = self._roots.get(type_, type_)
        return self._things.give((root, term), f"{root.removeprefix(WIDER)}_{term}")

    def _type(self, type_: str) -> str:
        type_ = self._merged.get(type_, type_)
        return type_ if type_ == "object" else self._types.give(type_, type_)

    def _test(self, type_: str) -> str:
        return self._predicates.give(("type", type_), f"is_{type_}")

    def _predicate(self, name: str) -> str:
        return self._predicates.give(name, name)


def _list(*items: str) -> str:
    return f"({' '.join(filter(None, items))})"


def _all(texts: Sequence[str]) -> str:
    return texts[0] if len(texts) == 1 else _list("and", *texts)


def _block(key: str, lines: Sequence[str]) -> list[str]:
    return ["\n    ".join([f"({key}", *lines]) + ")"] if lines else []
