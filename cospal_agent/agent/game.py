"""All that the agent may know of a game, and the checks on what a game declares and shows."""

from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from numbers import Number
from pathlib import Path
from typing import Any, Protocol

from cospal_agent.agent.matching import Fact, State
from cospal_agent.agent.schemas import EQUALS, Parameter
from cospal_agent.agent.trial import Trial
from cospal_agent.ilp.bias import MAX_ARITY, Bias, indicator
from cospal_agent.ilp.derive import derive
from cospal_agent.ilp.printing import variable_names
from cospal_agent.ilp.task import read_bias
from lab_common.errors import InputError
from lab_common.files import user_path

Action = tuple  # its name, then its arguments: ("stack", "a", "b")
MAX_FACTS = 200_000  # the agent indexes every fact in each step


class Game(Protocol):
    """A game need not inherit from this class. It may have two more attributes.

    `modes` is the path of a file of mode declarations, surcharges and wordings. `groups` says which
    arguments of an action name one thing together: {"move": [(0, 1), (2, 3)]}.
    """

    @property
    def actions(self) -> Mapping[str, tuple[str, ...]]:
        """The types of each action's arguments."""

    @property
    def predicates(self) -> Mapping[str, tuple[str, ...]]:
        """The types of each predicate's arguments."""

    def objects(self) -> Mapping[str, Iterable[Hashable]]:
        """The things of each type. A thing may be of several."""

    def facts(self) -> Iterable[Fact]:
        """What is true now. Whatever is not listed is false."""

    def attempt(self, action: Action) -> bool:
        """Try the action, and say whether it was legal."""

    def reshuffle(self) -> None:
        """Deal again, or go back to the start. It is called at most once in ten attempts."""


class Signature:
    """A game's declarations, checked. `adapt` makes a game of whatever else is shown to the agent."""

    def __init__(self, game: Game, modes: Path | str | None = None) -> None:
        self.game = game
        self.adapt: Callable[[Any], Game] = lambda game: game
        self.trials: list[Trial] = []  # all that the agent has learned from; it keeps this up to date
        for method in ("objects", "facts", "attempt", "reshuffle"):
            if not callable(getattr(game, method, None)):
                raise InputError(f"{type(game).__name__} is not a game: it has no method {method}()")
        self.actions, self.predicates = _declared(game, "actions"), _declared(game, "predicates")
        if not self.actions:
            raise InputError(f"{type(game).__name__}.actions is empty")
        self.groups = self._checked_groups(getattr(game, "groups", {}))
        self.bias = Bias()
        self._last: tuple[dict[str, list], list[Fact], State] | None = None
        self.derived: dict[str, tuple[str, ...]] = {}  # the predicates that only the modes file defines
        if modes := modes or getattr(game, "modes", None):
            self.bias = read_bias(user_path(modes))
            self.derived = derived_predicates(self.bias, self.predicates)
            self.predicates |= self.derived
            self._check_modes(modes)
        # For each predicate, the sets of places that fix the rest of a fact. The agent keeps it up to date.
        self.keys: dict[str, list[tuple[int, ...]]] = {}
        for mode in self.bias.body:
            if mode.determinate and not mode.negated and "-" in mode.signs:
                self.keys.setdefault(mode.name, []).append(mode.places("+#"))

    @cached_property
    def types(self) -> list[str]:
        declared = (*self.actions.values(), *self.predicates.values())
        return list(dict.fromkeys(type_ for types in declared for type_ in types))

    def parameters(self, action: str) -> tuple[Parameter, ...]:
        """The variables by which every rule and effect of the action names its arguments."""
        taken: set[str] = set()
        return tuple(Parameter(fresh_name(type_, taken), type_) for type_ in self.actions[action])

    def observe(self, game: Any) -> State:
        """What a game shows now. A `State` stands for itself."""
        if isinstance(game, State):
            return game
        game = self.adapt(game)
        return self.state(game.objects(), game.facts())

    def state(self, objects: Mapping[str, Iterable[Hashable]], facts: Iterable[Fact]) -> State:
        """These objects and facts, checked against the declarations."""
        if not isinstance(objects, Mapping):
            raise InputError("objects() must give a mapping from each type to its things")
        for type_ in self.types:
            if type_ not in objects:
                raise InputError(f"objects() lacks the type {type_!r}{_hint(type_, objects)}")
            if isinstance(objects[type_], str):
                raise InputError(f"objects() must give a list of things for {type_!r}, not a string")
        try:
            things = {type_: list(_in_order(of_type)) for type_, of_type in objects.items()}
            listed = list(_in_order(facts))
            if self._last and self._last[:2] == (things, listed):  # most attempts change nothing
                return self._last[2]
            listed = [
                (name, args if type(args) is tuple else _arguments(name, args)) for name, args in listed
            ]
            state = State(things, listed)
        except InputError:
            raise
        except (TypeError, ValueError) as error:
            raise InputError(
                f'things must be hashable, and each fact a pair such as ("on", ("a", "b")): {error}'
            ) from error
        if len(state.facts) > MAX_FACTS:
            raise InputError(f"the game shows more than the limit of {MAX_FACTS:,} facts")
        self._check_facts(state)
        self._last = things, listed, self._with_derived(state) if self.derived else state
        return self._last[2]

    def _with_derived(self, state: State) -> State:
        """The agent takes derived facts for facts like any other, and learns how actions change them."""
        given = State(state.objects, (fact for fact in state.facts if fact[0] not in self.derived))
        declared = [(name, len(types)) for name, types in self.predicates.items() if name not in self.derived]
        return given.changed(derive(self.bias, given.facts, given.objects, declared), ())

    def action(self, action: Sequence) -> Action:
        """Arguments with no name before them, a move, stand for the game's first action."""
        first, action = next(iter(self.actions)), tuple(action)
        named = bool(action) and isinstance(action[0], str)
        return action if named else (first, *action)

    def fault(self, action: Action, state: State) -> str | None:
        """Why this is no action that could be tried in the state; None if it is one."""
        name, *args = action
        if name not in self.actions:
            return f"there is no action {name!r}{_hint(name, self.actions)}"
        if len(args) != len(types := self.actions[name]):
            return f"{name} takes {len(types)} arguments, not {len(args)}"
        for arg, type_ in zip(args, types, strict=True):
            if not isinstance(arg, Hashable) or arg not in state.objects[type_]:
                return f"there is no {type_} {arg!r}"
        return None

    def _check_facts(self, state: State) -> None:
        """A number may lie outside its type: then facts can speak of it, but no action can name it."""
        for name, rows in state.tables.items():
            if name not in self.predicates:
                raise InputError(
                    f"a fact has the undeclared predicate {name!r}{_hint(name, self.predicates)}"
                )
            types = self.predicates[name]
            if set(map(len, rows)) != {len(types)}:
                row = next(row for row in rows if len(row) != len(types))
                raise InputError(f"the fact {(name, row)} should have {len(types)} arguments")
            for type_, column in zip(types, zip(*rows, strict=True), strict=True):
                for thing in set(column).difference(state.objects[type_]):
                    if not isinstance(thing, Number):
                        row = rows[column.index(thing)]
                        raise InputError(f"the fact {(name, row)} names {thing!r}, which is no {type_}")

    def _checked_groups(self, groups: Mapping[str, Iterable[Iterable[int]]]) -> dict[str, list[set[int]]]:
        checked = {name: [set(group) for group in each] for name, each in groups.items()}
        for name, each in checked.items():
            if name not in self.actions:
                raise InputError(f"groups: there is no action {name!r}{_hint(name, self.actions)}")
            if not set().union(*each) <= set(range(len(self.actions[name]))):
                raise InputError(f"groups: {name} has {len(self.actions[name])} arguments, counted from 0")
        return checked

    def _check_modes(self, path: Path | str) -> None:
        bias = self.bias
        known = {indicator((name, len(types))) for name, types in self.predicates.items()}
        actions = {indicator((name, len(types))) for name, types in self.actions.items()}
        uses = [("mode", mode.predicate, known) for mode in bias.body if mode.name != EQUALS]
        uses += [("modeh", head.predicate, actions) for head in bias.heads]
        uses += [("surcharge", predicate, known) for predicate in bias.surcharges]
        uses += [("wording", predicate, known | actions) for predicate in bias.english]
        for use, predicate, names in uses:
            if (name := indicator(predicate)) not in names:
                raise InputError(f"{path}: the game has no {name}, which a {use} names{_hint(name, names)}")
        for mode in [*bias.body, *bias.heads]:
            declared = (self.actions if mode in bias.heads else self.predicates).get(mode.name)
            if unknown := next((type_ for type_ in mode.types if type_ not in self.types), None):
                raise InputError(f"{path}: the game has no type {unknown!r}{_hint(unknown, self.types)}")
            if declared is not None and mode.types != declared:
                raise InputError(f"{path}: the types of {mode.name} are {', '.join(declared)}")


def derived_predicates(bias: Bias, declared: Container[str]) -> dict[str, tuple[str, ...]]:
    """Those with a mode whose facts come from the modes file itself, and their types."""
    modes = (mode for mode in bias.body if mode.name != EQUALS and mode.name not in declared)
    background = bias.background
    return {m.name: m.types for m in modes if m.predicate in background or background.derives(m.predicate)}


def fresh_name(type_: str, taken: set[str]) -> str:
    """A variable's name that is not yet taken, and now is."""
    name = next(name for name in variable_names(type_) if name not in taken)
    taken.add(name)
    return name


def _declared(game: Game, attribute: str) -> dict[str, tuple[str, ...]]:
    where, declarations = f"{type(game).__name__}.{attribute}", getattr(game, attribute, None)
    if not isinstance(declarations, Mapping):
        raise InputError(f'{where} must map each name to its types, as in {{"on": ("block", "block")}}')
    for name, types in declarations.items():
        if not isinstance(name, str) or name in ("", EQUALS):
            raise InputError(f"{where}: {name!r} cannot be a name")
        if not isinstance(types, tuple | list) or not all(isinstance(type_, str) for type_ in types):
            raise InputError(f'{where}: {name} needs a tuple of types, such as ("block",), not {types!r}')
        if len(types) > MAX_ARITY:
            raise InputError(f"{where}: {name} has more than the limit of {MAX_ARITY} arguments")
    return {name: tuple(types) for name, types in declarations.items()}


def _arguments(name: str, args: Iterable) -> tuple:
    if isinstance(args, str):
        raise InputError(f"the arguments of a fact are a tuple: {(name, (args,))}, not {(name, args)}")
    return tuple(args)


def _in_order(things: Iterable) -> Iterable:
    """A set of strings has another order in each process, which would make one seed give many runs."""
    return sorted(things, key=repr) if isinstance(things, set | frozenset) else things


def _hint(name: object, known: Iterable) -> str:
    names = sorted(map(str, known))
    close = get_close_matches(str(name), names, 1)
    return f"; did you mean {close[0]}?" if close else f"; there are {', '.join(names) or 'none'}"
