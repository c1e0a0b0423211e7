"""What a model reads: a room's tokens, plain symbols or tracks, and whether a string is made of them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lab_common.errors import InputError
from lab_common.room import Room
from mdl_learner.recordings import Alphabet


def alphabet_size(alphabet: Alphabet) -> int:
    return alphabet.token_count if isinstance(alphabet, Room) else len(alphabet)


def describe(alphabet: Alphabet) -> str:
    return str(alphabet) if isinstance(alphabet, Room) else f"a plain alphabet of {len(alphabet)} symbols"


def symbol_name(alphabet: Alphabet, symbol: int | None) -> str:
    if symbol is None:
        return "ε"
    if isinstance(alphabet, Room):
        return alphabet.name(symbol)
    return alphabet[symbol] if symbol < len(alphabet) else "a new symbol"


def checked(string: ArrayLike, alphabet: Alphabet) -> NDArray[np.int32]:
    """The string as concepts take it. Plain symbols that were never seen all become one."""
    symbols = np.asarray(string)
    if isinstance(alphabet, Room):
        return within(symbols, alphabet)
    return within(np.minimum(symbols, len(alphabet)), alphabet, spare=1)


def is_track(given: Any) -> bool:
    """Whether a window, a prototype or an array has positions."""
    return given.positions is not None if hasattr(given, "positions") else np.ndim(given) == 3


def string_of(given: Any, alphabet: Alphabet, motion: bool) -> NDArray[Any]:
    """A window, a prototype, a track or some symbols, as a model of motion or of symbols reads it."""
    if hasattr(given, "positions"):
        given = given.positions if motion else given.symbols
    if not motion and np.ndim(given) != 3:
        return checked(given, alphabet)
    track = np.asarray(given, float)
    if not isinstance(alphabet, Room):
        raise InputError(f"the model is for {describe(alphabet)}, not for positions")
    if track.shape[1:] != (len(alphabet.robots), 2) or not len(track):
        raise InputError(f"a track must be shaped (readings, {len(alphabet.robots)}, 2), not {track.shape}")
    if not np.isfinite(track).all():
        raise InputError("a window's positions must all be known; cut the track at its gaps")
    return track if motion else alphabet.tokens(alphabet.track(track))


def within(symbols: NDArray[Any], alphabet: Alphabet, spare: int = 0) -> NDArray[np.int32]:
    if symbols.ndim != 1 or not len(symbols) or symbols.dtype.kind not in "iu":
        raise InputError("a string must be one or more whole numbers")
    size = alphabet_size(alphabet) + spare
    for extreme in (symbols.min(), symbols.max()):
        if not 0 <= extreme < size:
            raise InputError(f"{extreme} is not a token of {describe(alphabet)}")
    return symbols.astype(np.int32, copy=False)
