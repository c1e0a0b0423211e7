"""A `World`, which shows only a shape and the paper's facts, as a game with the one action `move`."""

import logging
import math
from collections.abc import Hashable, Iterable, Mapping
from copy import copy
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from cospal_agent.agent.game import derived_predicates
from cospal_agent.games.sorter.board import MAX_CELLS
from cospal_agent.games.sorter.wording import WORDS
from cospal_agent.ilp.bias import EQUALS, Bias
from cospal_agent.ilp.task import read_bias
from cospal_agent.world import Fact
from lab_common.errors import InputError
from lab_common.files import user_path

MODES = Path(__file__).parent / "data" / "modes.pl"


class _Look(NamedTuple):
    shown: tuple[Fact, ...]
    facts: list[Fact]  # of the declared predicates
    things: dict[str, Iterable[Hashable]]


class WorldGame:
    """A world declares nothing, so its predicates are the paper's and those that the modes add."""

    def __init__(self, world: Any, modes: Path | str | None = None) -> None:
        self.world, self.modes = world, user_path(modes or MODES)
        paper, bias = read_bias(MODES), read_bias(self.modes)
        head = bias.head if bias.head.name else paper.head
        if len(head.types) != len(paper.head.types):
            raise InputError(f"{modes}: modeh must have a move's six arguments")
        self.actions = {head.name: head.types}
        self.groups = {head.name: [(0, 1, 2), (3, 4, 5)]}
        derived = derived_predicates(bias, _declared(paper))
        self.predicates = {k: v for k, v in _declared(bias).items() if k not in derived} | _declared(paper)
        self.words = WORDS if (head.name, head.types) == (paper.head.name, paper.head.types) else {}
        self._axes = head.types[:3]
        self._last: _Look | None = None
        self._looked: _Look | None = None
        if added := [name for name in self.predicates if name not in _declared(paper)]:
            self._check_spelling(added)

    def showing(self, scene: Any) -> Any:
        """This game in another world, or on a bare board. A game is left as it is."""
        if hasattr(scene, "objects"):
            return scene
        game = copy(self)
        game.world, game._looked = scene, None
        return game

    def objects(self) -> Mapping[str, Iterable[Hashable]]:
        shape = self.world.shape
        if len(shape) != 3 or min(shape) < 1 or math.prod(shape) > MAX_CELLS:
            raise InputError(
                f"a board needs three sides and 1 to {MAX_CELLS} cells, but its shape is {shape}"
            )
        self._looked = self._look()
        return self._looked.things | {axis: range(side) for axis, side in zip(self._axes, shape, strict=True)}

    def facts(self) -> list[Fact]:
        """Straight after `objects`, those of the same look, since a real board can change at any time."""
        look, self._looked = self._looked or self._look(), None
        return look.facts

    def _look(self) -> _Look:
        shown = tuple(self.world.facts())
        if self._last is None or self._last.shown != shown:
            arities = {name: len(types) for name, types in self.predicates.items()}
            facts = [fact for fact in shown if arities.get(fact[0]) == len(fact[1])]
            things: dict[str, dict] = {type_: {} for types in self.predicates.values() for type_ in types}
            for name, types in self.predicates.items():
                for place, type_ in enumerate(types):
                    if type_ not in self._axes:
                        things[type_].update((args[place], None) for other, args in facts if other == name)
            self._last = _Look(shown, facts, dict(things))
        return self._last

    def attempt(self, action: tuple) -> bool:
        self._looked = None
        return self.world.attempt(tuple(map(int, action[1:])))

    def reshuffle(self) -> None:
        self._looked = None
        self.world.reshuffle()

    def _check_spelling(self, added: list[str]) -> None:
        """A predicate that the first board lacks may be true on another, unless it looks like a slip."""
        shown = {name: len(args) for name, args in self.world.facts()}
        for name in added:
            if shown.get(name, arity := len(self.predicates[name])) != arity:
                raise InputError(
                    f"{self.modes}: the facts of {name} have {shown[name]} arguments, not {arity}"
                )
            if name not in shown:
                if close := get_close_matches(name, sorted({*shown, *self.predicates} - {*added}), 1, 0.8):
                    raise InputError(
                        f"{self.modes}: the world has no facts of {name}; did you mean {close[0]}?"
                    )
                logging.getLogger(__name__).warning("%s: %s has a mode but no facts yet", self.modes, name)


def _declared(bias: Bias) -> dict[str, tuple[str, ...]]:
    return {mode.name: mode.types for mode in bias.body if mode.name != EQUALS}
