"""Games and goals as a user names them, on the command line or in the node's parameters."""

import importlib
import re
import runpy
import sys
from collections.abc import Iterable
from pathlib import Path
from random import Random
from typing import Any

from cospal_agent.agent.game import Game
from cospal_agent.agent.matching import Fact
from cospal_agent.games.sorter.board import Board
from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.games.towers import Hanoi, Stacking, Towers
from cospal_agent.world import Table
from lab_common.errors import InputError
from lab_common.files import user_path

SORTER = "sorter"
TOWERS: dict[str, type[Hanoi | Stacking]] = {"hanoi": Hanoi, "stacking": Stacking}
ON_THE_TABLE = (SORTER, *TOWERS)


def usual_board(name: str) -> Board | None:
    """For a game on the table that is given none. The sorter is dealt random ones."""
    return TOWERS[name].BOARD if name in TOWERS else None


def table_game(name: str, table: Table, board: Board | None, turning: bool, seed: int) -> SorterGame | Towers:
    if name == SORTER:
        return SorterGame(table, turning)
    return TOWERS[name](table, board or TOWERS[name].BOARD, seed)


def own_game(name: str, problem: Path | str | None) -> Game:
    """A PDDL domain with its `problem`, or a class named as FILE.py:CLASS or MODULE:CLASS."""
    source, _, attribute = name.rpartition(":")
    if problem:
        from cospal_agent.games.pddl import PddlGame  # its parser takes a moment to load

        return PddlGame(name, problem)
    if name.lower().endswith(".pddl"):
        raise InputError(f"{name}: a PDDL domain needs a problem too")
    if not (source and attribute.isidentifier()):
        forms = f"{', '.join(ON_THE_TABLE)}, DOMAIN.pddl, FILE.py:CLASS or MODULE:CLASS"
        raise InputError(f"there is no game {name!r}: name {forms}")
    try:
        names = _run(user_path(source)) if source.endswith(".py") else vars(importlib.import_module(source))
        if not callable(names.get(attribute)):
            raise InputError(f"{source} has no class {attribute}")
        return names[attribute]()
    except (InputError, OSError):
        raise
    except Exception as error:  # whatever the user's code raises
        raise InputError(f"{name}: {type(error).__name__}: {error}") from error


def title(game: Any) -> str:
    """What tells the trials of this game from those of others."""
    name = getattr(game, "name", None)
    return name if isinstance(name, str) else type(game).__name__


def world_name(table: str, game: str, *variants: str) -> str:
    """What a log calls the place of its trials. Those of two worlds never mix."""
    return "/".join([table, *[game] * (game != SORTER), *variants])


def read_goal(texts: Iterable[str], game: Game) -> list[Fact]:
    """Facts written as `on a b`, `(on a b)` or `on(a, b)`, in any letter case, with ; between several."""
    things = [thing for each in game.objects().values() for thing in each]

    def meant(word: str, among: Iterable) -> Any:
        alike = [known for known in among if str(known).lower() == word.lower()]
        return next((known for known in alike if str(known) == word), alike[0] if alike else word)

    facts = []
    for text in filter(str.strip, ";".join(texts).split(";")):
        predicate, *args = re.findall(r"[^\s(),]+", text) or [""]
        facts.append((meant(predicate, game.predicates), tuple(meant(arg, things) for arg in args)))
    return facts


class Noisy:
    """A game that reports a share of its outcomes wrongly."""

    def __init__(self, game: Game, share: float, seed: int) -> None:
        self._game, self._share, self._flips = game, share, Random(f"flips {seed}")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._game, name)

    def attempt(self, action: tuple) -> bool:
        return bool(self._game.attempt(action)) != (self._flips.random() < self._share)


def _run(path: Path) -> dict[str, Any]:
    """As a script is run: it can import what lies beside it."""
    sys.path.append(str(path.resolve().parent))
    return runpy.run_path(str(path), run_name=path.stem)
