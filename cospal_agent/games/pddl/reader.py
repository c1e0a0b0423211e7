"""The meaning of a PDDL domain and problem: the classical part of the language, ADL included."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

from cospal_agent.agent.matching import Fact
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
    conjunction,
    negation,
)
from cospal_agent.games.pddl.syntax import Expression, read_definition, shown, typed_list
from lab_common.errors import InputError

# Costs do not bear on what is legal, and requirements only announce what the file goes on to use.
IGNORED = (":requirements", ":functions", ":metric", ":domain", ":length")

Scope = Mapping[str, Parameter]


class PddlTask:
    """A domain with a problem. `objects` lists each thing under its type and all types above that."""

    def __init__(self, domain: Path, problem: Path) -> None:
        self.predicates: dict[str, tuple[str, ...]] = {}
        self.schemas: dict[str, Schema] = {}
        self.constants: list[str] = []
        self.start: list[Fact] = []
        self.goal: Formula = TRUE
        self._parents: dict[str, set[str]] = {"object": set()}
        self._things: dict[str, set[str]] = {}
        self._quantifiers = count(1)
        [_, self.name], *of_domain = read_definition(domain, "domain")
        _, *of_problem = read_definition(problem, "problem")
        # Names are read before their uses, wherever they stand: some domains name a problem's objects.
        readers = {
            ":types": self._read_types,
            ":constants": self._read_constants,
            ":objects": self._read_objects,
            ":predicates": self._read_predicates,
            ":action": self._read_action,
            ":init": self._read_start,
            ":goal": self._read_goal,
        }
        sections = [(domain, section) for section in of_domain] + [(problem, s) for s in of_problem]
        for path, (key, *_) in sections:
            if key not in (*readers, *IGNORED):
                raise InputError(f"{path}: {shown(key)} is not supported; a game has plain actions only")
        for key, read in readers.items():
            for path, section in sections:
                if section[0] == key:
                    with _within(path):
                        read(section[1:])
        if not self.schemas:
            raise InputError(f"{domain}: has no action")
        self.supertypes = {type_: min(above) for type_, above in self._parents.items() if len(above) == 1}
        self.objects: dict[str, list[str]] = {type_: [] for type_ in self._parents}
        for thing, types in self._things.items():
            for type_ in self._above(types):
                self.objects[type_].append(thing)

    def _read_types(self, items: list) -> None:
        for name, parents in typed_list(items):
            self._parents.setdefault(name, set()).update(parents)
            for parent in parents:
                self._parents.setdefault(parent, set())

    def _read_constants(self, items: list) -> None:
        self._read_objects(items)
        self.constants += [name for name, _ in typed_list(items)]

    def _read_objects(self, items: list) -> None:
        for name, types in typed_list(items):
            self._things.setdefault(name, set()).update(self._type((type_,)) for type_ in types)

    def _read_predicates(self, items: list) -> None:
        for item in items:
            match item:
                case [str(name), *parameters]:
                    self.predicates[name] = tuple(self._type(types) for _, types in typed_list(parameters))
                case _:
                    raise InputError(f"{shown(item)} does not declare a predicate")

    def _read_action(self, items: list) -> None:
        name, keys = shown(items[0] if items else ""), items[1::2]
        with _within(f"action {name}"):
            if len(items) % 2 == 0 or any(k not in (":parameters", ":precondition", ":effect") for k in keys):
                raise InputError("expected a name, and then :parameters, :precondition and :effect")
            if name in self.schemas:
                raise InputError("it is defined twice")
            parts = dict(zip(keys, items[2::2], strict=True))
            scope = self._variables(parts.get(":parameters", []))
            precondition = self._formula(parts.get(":precondition", []), scope)
            effects = tuple(self._effects(parts.get(":effect", []), scope))
            self.schemas[items[0]] = Schema(items[0], tuple(scope.values()), precondition, effects)

    def _read_start(self, items: list) -> None:
        for item in items:
            if item[:1] not in (["not"], [EQUALS]):  # what is false anyway, and the values of costs
                atom = self._atom(item, {})
                self.start.append((atom.predicate, atom.args))

    def _read_goal(self, items: list) -> None:
        self.goal = conjunction(self._formula(item, {}) for item in items)

    def _formula(self, expression: Expression, scope: Scope) -> Formula:
        match expression:
            case []:
                return TRUE
            case ["and" | "or" as word, *parts]:
                return (And if word == "and" else Or)(tuple(self._formula(part, scope) for part in parts))
            case ["not", part]:
                return negation(self._formula(part, scope))
            case ["imply", premise, conclusion]:
                return self._formula(["or", ["not", premise], conclusion], scope)
            case ["exists" | "forall" as word, list(declared), part]:
                inner = self._variables(declared, quantified=True)
                variables, body = tuple(inner.values()), self._formula(part, {**scope, **inner})
                return Exists(variables, body) if word == "exists" else Not(Exists(variables, negation(body)))
            case ["=", str(left), str(right)]:
                return Atom(EQUALS, (self._term(left, scope), self._term(right, scope)))
        return self._atom(expression, scope)

    def _effects(self, expression: Expression, scope: Scope) -> Iterator[Effect]:
        match expression:
            case [] | ["increase", ["total-cost"] | "total-cost", _]:
                pass
            case ["and", *parts]:
                for part in parts:
                    yield from self._effects(part, scope)
            case ["when", premise, part]:
                condition = self._formula(premise, scope)
                for effect in self._effects(part, scope):
                    yield replace(effect, condition=conjunction((condition, effect.condition)))
            case ["forall", list(declared), part]:
                inner = self._variables(declared, quantified=True)
                for effect in self._effects(part, {**scope, **inner}):
                    yield replace(effect, variables=(*inner.values(), *effect.variables))
            case ["not", part]:
                yield Effect(self._atom(part, scope), adds=False)
            case _:
                yield Effect(self._atom(expression, scope), adds=True)

    def _atom(self, expression: Expression, scope: Scope) -> Atom:
        match expression:
            case [str(name), *args] if all(isinstance(arg, str) for arg in args):
                if name not in self.predicates:
                    raise InputError(f"{shown(expression)}: there is no predicate {name}")
                if len(args) != len(types := self.predicates[name]):
                    raise InputError(f"{shown(expression)}: {name} is declared as {shown([name, *types])}")
                for arg, type_ in zip(args, types, strict=True):
                    if arg in self._things and type_ not in self._above(self._things[arg]):
                        raise InputError(f"{shown(expression)}: {arg} is not of the type {type_}")
                return Atom(name, tuple(self._term(str(arg), scope) for arg in args))
        raise InputError(f"{shown(expression)} is not supported; a game has no numbers, time or chance")

    def _term(self, name: str, scope: Scope) -> Parameter | str:
        if name not in scope and name not in self._things:
            raise InputError(f"{name} is not declared")
        return scope.get(name, name)

    def _variables(self, declared: Expression, quantified: bool = False) -> dict[str, Parameter]:
        """A quantifier's variables get names of their own, so that none hides another."""
        suffix = f"_{next(self._quantifiers)}" if quantified else ""
        typed = typed_list(declared if isinstance(declared, list) else [declared])
        variables = {name: Parameter(name[1:] + suffix, self._type(types)) for name, types in typed}
        if len(variables) < len(typed) or not all(name.startswith("?") for name in variables):
            raise InputError(f"{shown(declared)} must list distinct variables, each with a ? in front")
        return variables

    def _type(self, types: tuple[str, ...]) -> str:
        """One name. An `either` becomes a type above its members."""
        if unknown := [type_ for type_ in types if type_ not in self._parents]:
            raise InputError(f"the type {unknown[0]} is not declared")
        name = "_or_".join(sorted(set(types)))
        self._parents.setdefault(name, set())
        for type_ in set(types) - {name}:
            self._parents[type_].add(name)
        return name

    def _above(self, types: set[str]) -> set[str]:
        found = {*types, "object"}
        while more := {parent for type_ in found for parent in self._parents[type_]} - found:
            found |= more
        return found


@contextmanager
def _within(place: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
