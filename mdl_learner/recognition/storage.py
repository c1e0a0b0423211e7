"""A model's file: JSON that a person can read."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from lab_common.errors import InputError
from lab_common.files import check_format
from lab_common.outputs import MODEL, write_output
from lab_common.room import Room
from mdl_learner.recordings import Alphabet
from mdl_learner.recordings.dataset import room_from

FORMAT = "induction_lab model"
VERSION = 2
MAX_BYTES = 256_000_000

Built = TypeVar("Built")


def save(contents: dict[str, Any], path: Path) -> None:
    stored = {"format": FORMAT, "version": VERSION, **contents}
    text = _dump(stored) + "\n"
    if len(text.encode()) > MAX_BYTES:
        raise InputError(f"{path}: the model would be larger than the limit of {MAX_BYTES:,} bytes")
    write_output(path, MODEL, text)


def load(path: Path, build: Callable[[dict[str, Any], Path], Built]) -> Built:
    """What `build` makes of the file. Whatever it trips over is reported as damage."""
    with path.open("rb") as file:
        too_large = path.stat().st_size > MAX_BYTES or len(content := file.read(MAX_BYTES + 1)) > MAX_BYTES
    if too_large:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes for a model")
    try:
        stored = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not a model, or damaged: {error}") from None
    check_format(stored, FORMAT, VERSION, path)
    try:
        return build(stored, path)
    except KeyError as error:
        raise InputError(f"{path}: damaged model: {error!s:.80} is missing or unknown") from None
    except (ValueError, TypeError, AttributeError, OverflowError, IndexError) as error:
        raise InputError(f"{path}: damaged model: {error!s:.200}") from None


def alphabet_to_json(alphabet: Alphabet) -> dict[str, Any]:
    return {"room": asdict(alphabet)} if isinstance(alphabet, Room) else {"symbols": alphabet}


def alphabet_from_json(stored: dict[str, Any]) -> Alphabet:
    if "room" in stored:
        room = stored["room"]
        if type(room["columns"]) is not int or type(room["rows"]) is not int:
            raise ValueError("the room's columns and rows must be whole numbers")
        return room_from(room)
    symbols = tuple(stored["symbols"])
    if not all(isinstance(symbol, str) for symbol in symbols) or len(set(symbols)) < len(symbols):
        raise ValueError("its symbols must be different strings")
    return symbols


def _dump(value: Any, margin: str = "\n") -> str:
    """Indented JSON, with each list of plain values on one line."""
    inner = margin + " "
    if isinstance(value, dict) and value:
        entries = [f"{_encode(key)}: {_dump(entry, inner)}" for key, entry in value.items()]
        return "{" + inner + f",{inner}".join(entries) + margin + "}"
    if isinstance(value, list) and value and isinstance(value[0], list | dict):
        return "[" + inner + f",{inner}".join([_dump(entry, inner) for entry in value]) + margin + "]"
    return repr(value) if type(value) is float else _encode(value)


_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
