"""What stands in for the table when a game is not played on one."""

from collections.abc import Iterable
from typing import Any

from lab_common.health import Health


class OwnMachine:
    """A game with hardware of its own may have `start`, `halt`, `close` and `health`, as a Table has."""

    board = None

    def __init__(self, game: Any) -> None:
        self._game = game

    def start(self) -> None:
        self._call("start")

    def halt(self) -> None:
        self._call("halt")

    def close(self) -> None:
        self._call("close")

    def health(self) -> Iterable[Health]:
        return self._call("health") or ()

    def _call(self, name: str) -> Any:
        method = getattr(self._game, name, None)
        return method() if callable(method) else None
