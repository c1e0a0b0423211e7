"""The sorter as a plain game: no modes or priors, meaningless names, and every list of arguments shuffled."""

from random import Random

from cospal_agent.games.sorter.world_game import WorldGame
from cospal_agent.grid_world import GridWorld


class PlainSorter:
    def __init__(self, world: GridWorld, seed: int) -> None:
        self._game, rng = WorldGame(world), Random(f"names {seed}")
        declared = self._game.actions | self._game.predicates
        types = sorted({type_ for each in declared.values() for type_ in each})
        self._names = {name: f"p{n}" for n, name in enumerate(rng.sample(list(declared), len(declared)))}
        self._types = {type_: f"t{n}" for n, type_ in enumerate(rng.sample(types, len(types)))}
        self._orders = {name: rng.sample(range(len(each)), len(each)) for name, each in declared.items()}
        told = dict(
            sorted(self._told(name, [self._types[t] for t in each]) for name, each in declared.items())
        )
        self.actions = {self._names["move"]: told.pop(self._names["move"])}
        self.predicates = told

    def objects(self) -> dict:
        return {self._types[type_]: things for type_, things in self._game.objects().items()}

    def facts(self) -> list[tuple]:
        return [self._told(*fact) for fact in self._game.facts()]

    def attempt(self, action: tuple) -> bool:
        return self._game.attempt(("move", *(action[1 + self._orders["move"].index(n)] for n in range(6))))

    def reshuffle(self) -> None:
        self._game.reshuffle()

    def legal_actions(self) -> set[tuple]:
        """The truth, for scoring only."""
        told = (self._told("move", move) for move in self._game.world.legal_moves())
        return {(name, *args) for name, args in told}

    def _told(self, name: str, args) -> tuple[str, tuple]:
        return self._names[name], tuple(args[place] for place in self._orders[name])
