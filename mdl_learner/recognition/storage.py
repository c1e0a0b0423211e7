"""Models as JSON that a person can read."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lab_common.errors import InputError
from lab_common.files import check_format
from lab_common.outputs import MODEL, write_output
from lab_common.room import Room
from mdl_learner.recognition.concept import method_named
from mdl_learner.recognition.model import SENTENCES, Definition, Model, induce
from mdl_learner.recognition.training import Training
from mdl_learner.recordings import Alphabet
from mdl_learner.recordings.dataset import room_from

FORMAT = "induction_lab model"
VERSION = 2
MAX_BYTES = 256_000_000


def to_json(model: Model) -> dict[str, Any]:
    """All of the model but what it was taught."""
    alphabet = model.alphabet
    return {
        "method": model.method,
        **({"room": asdict(alphabet)} if isinstance(alphabet, Room) else {"symbols": alphabet}),
        **method_named(model.method).to_json(model.learned),
        "combined": [asdict(definition) for definition in model.definitions],
    }


def model_json(model: Model, names: Sequence[str]) -> dict[str, Any]:
    """What `show --json` prints: the model less its training, and these behaviours with their sentences."""
    shown = to_json(model)
    wanted = {*names, *(member for definition in model.definitions for member in definition.members)}
    shown["behaviours"] = {
        name: {"sentences": model.learned[name].rules(SENTENCES), **entry}
        for name, entry in shown["behaviours"].items()
        if name in wanted
    }
    return {"format": f"{FORMAT} shown", "version": VERSION, **shown}


def save(model: Model, path: Path) -> None:
    stored = {"format": FORMAT, "version": VERSION, **to_json(model), "training": model.training.to_json()}
    text = _dump(stored) + "\n"
    if len(text.encode()) > MAX_BYTES:
        raise InputError(f"{path}: the model would be larger than the limit of {MAX_BYTES:,} bytes")
    write_output(path, MODEL, text)


def load(path: Path) -> Model:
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
        return _model(stored, path)
    except KeyError as error:
        raise InputError(f"{path}: damaged model: {error!s:.80} is missing or unknown") from None
    except (ValueError, TypeError, AttributeError, OverflowError, IndexError) as error:
        raise InputError(f"{path}: damaged model: {error!s:.200}") from None


def _model(stored: dict[str, Any], path: Path) -> Model:
    alphabet = _alphabet(stored)
    training = Training.from_json(stored["training"], alphabet, path)
    if not training.behaviours or set(stored["behaviours"]) != set(training.behaviours):
        raise ValueError("its behaviours are not those of its training strings")
    definitions = tuple(
        Definition(entry["name"], entry["connective"], tuple(entry["members"]), bool(entry["replaces"]))
        for entry in stored["combined"]
    )
    method = stored["method"]
    if stored["version"] == 1 and method == "weighted":  # its machines are of another kind
        return induce(training, alphabet, method, False, definitions)
    learned = method_named(method).from_json(stored, training, alphabet)
    return Model(
        alphabet, method, training, learned, method != "paper" and stored["input"] == "motion", definitions
    )


def _alphabet(stored: dict[str, Any]) -> Alphabet:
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
