"""The agent as the package exports it: for a `Game`, and also for a `World`, the sorter's kind of game."""

from pathlib import Path
from typing import Any

from cospal_agent.agent.agent import Agent as GameAgent
from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.games.sorter.world_game import WorldGame


class Agent(GameAgent):
    def __init__(
        self,
        game: Any = None,
        strategy: str = "curious",
        seed: int = 0,
        modes: Path | str | None = None,
        *,
        world: Any = None,
    ) -> None:
        game = game if world is None else world
        if hasattr(game, "objects") or not hasattr(game, "shape"):
            super().__init__(game, strategy, seed, modes)
            if isinstance(game, SorterGame):
                self.signature.adapt = game.showing
        else:
            super().__init__(adapter := WorldGame(game, modes), strategy, seed)
            self.signature.adapt = adapter.showing

    @property
    def world(self) -> Any:
        """The game, or the world behind it."""
        return self.game.world if isinstance(self.game, WorldGame) else self.game

    @world.setter
    def world(self, world: Any) -> None:
        self.game = world
